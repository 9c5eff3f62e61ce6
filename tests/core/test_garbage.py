import gc

import pytest

from lit_exseqreg.core.garbage import rare_collections


def test_the_collector_is_as_before_after_nested_blocks_and_an_error():
    usual = gc.get_threshold()
    with pytest.raises(KeyError), rare_collections():
        with rare_collections():
            pass
        assert gc.get_threshold()[0] > usual[0] and gc.isenabled()
        raise KeyError
    assert gc.get_threshold() == usual
