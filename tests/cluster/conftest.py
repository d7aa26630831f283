import pytest

from tests.cluster.support import GATED, Cluster
from tests.postgres import Postgres


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(request, postgres, tmp_path_factory):
    """As many servers as the module's `SERVERS`, with the gated agent deployed."""
    scratch = tmp_path_factory.mktemp("cluster")
    with Cluster(scratch, postgres.database_for(scratch), request.module.SERVERS).running() as cluster:
        cluster.deploy("gated", GATED)
        yield cluster
    for server in cluster.servers:
        assert postgres.password not in server.log()
        assert "upkeep failed" not in server.log()
        assert "could not be driven" not in server.log()
