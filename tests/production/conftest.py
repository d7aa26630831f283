import pytest

from tests.production.support import Cloud


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    with Cloud(tmp_path_factory.mktemp("cloud")) as cloud:
        yield cloud
    assert "Traceback" not in cloud.log()
