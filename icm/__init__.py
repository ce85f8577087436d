"""Say how far any classifier can be trusted.

`ICM` gives the certainty of each prediction, by a vote of similar past cases. `CountingICM`
gives the chance of an event, by a vote that can be checked by counting. `TrackRecord` corrects a
classifier that drifts. `effectiveness` and `Requirements` rate the classifier as a whole.
`PublishedICM` and `ParkBaseline` are the two measures of the paper that introduced ICM.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
