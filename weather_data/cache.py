"""Where results that can be made again are kept."""

from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The user's own, as the installation may be read-only. Deleting it loses nothing."""
    return platformdirs.user_cache_path("dpwatch", appauthor=False)
