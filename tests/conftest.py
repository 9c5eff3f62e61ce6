import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def corpora_folder():
    """The public corpora, laid out as `LIT_EXSEQREG_DATA` expects."""
    folder = os.environ.get("LIT_EXSEQREG_DATA")
    if not folder or not Path(folder).is_dir():
        skip_outside_ci("set LIT_EXSEQREG_DATA to a folder that holds the public corpora")
    return Path(folder)
