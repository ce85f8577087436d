"""When, and how often, a vessel can do a job, judged from each simulated hour."""

from .job import Job, load_job
from .study import Study
from .sweep import assess_operability

__all__ = ["Job", "Study", "assess_operability", "load_job"]
