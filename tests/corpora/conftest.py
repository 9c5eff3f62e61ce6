import pytest

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora import load_corpus


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Loads text or bytes through a file whose name, by default, gives no hint of the format."""
    folder = tmp_path_factory.mktemp("corpora")

    def read(content, name="corpus.txt", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_corpus(path, **options)

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The message with which content is refused."""

    def refusal(content, name="corpus.txt", **options):
        with pytest.raises(InputError, match=name) as raised:
            read(content, name, **options)
        return str(raised.value)

    return refusal
