"""A real Dask scheduler and workers, on the loopback interface."""

import logging
import subprocess
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing

import pytest
import trustme

import sonomap
from devtools.dask_cluster import DaskCluster
from devtools.polling import wait_until
from sonomap.runtime.execution import ExecutionConfig, get_execution_config
from sonomap.runtime.executor import create_executor
from tests.runtime.tasks import raise_error
from tests.support import (
    count_analyzed_items,
    run_command,
    run_expecting_error,
    start_command,
    write_many_files,
)

FILE_COUNT = 2000


@pytest.fixture
def cluster(tmp_path):
    with DaskCluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def large_library(tmp_path_factory):
    return write_many_files(tmp_path_factory.mktemp("sounds"), FILE_COUNT)


@pytest.fixture(scope="module")
def shared_config(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start_scheduler()
        cluster.start_worker()
        yield ExecutionConfig(device="cpu", scheduler=cluster.address)


def get_build_arguments(source, project_path, cluster):
    return ["build", source, "--project", project_path, "--scheduler", cluster.address]


def test_device_reaches_the_worker(shared_config):
    with closing(create_executor(shared_config)) as executor:
        assert executor.get_result(executor.submit(get_execution_config)).device == "cpu"


def test_unexpected_error_carries_the_worker_traceback(shared_config):
    with closing(create_executor(shared_config)) as executor, pytest.raises(KeyError) as raised:
        executor.get_result(executor.submit(raise_error, KeyError, "name"))
    assert "in raise_error" in raised.value.__notes__[0]


@pytest.mark.parametrize(
    ("logger_name", "error"),
    [("distributed.client", ConnectionResetError()), ("tornado.application", CancelledError())],
)
def test_only_connection_errors_are_filtered_and_only_while_connected(
    logger_name, error, shared_config, caplog
):
    logger = logging.getLogger(logger_name)
    with closing(create_executor(shared_config)), ExitStack() as cleanup:
        logger.addHandler(caplog.handler)
        cleanup.callback(logger.removeHandler, caplog.handler)
        logger.error("connection", exc_info=error)
        logger.error("unrelated", exc_info=KeyError())
    assert set(caplog.messages) == {"unrelated"}
    assert logger.filters == []


def test_features_equal_a_local_run_after_a_worker_is_killed(cluster, large_library, tmp_path):
    project_path = tmp_path / "project"
    cluster.start_scheduler()
    workers = [cluster.start_worker(), cluster.start_worker()]
    with start_command(*get_build_arguments(large_library, project_path, cluster)) as build:
        assert wait_until(lambda: count_analyzed_items(project_path)) < FILE_COUNT
        workers[0].kill()
        assert build.wait(120) == 0
    remote_dataset = sonomap.Project(project_path).map().dataset
    local_dataset = sonomap.extract(large_library)
    assert remote_dataset.ids == local_dataset.ids
    assert (remote_dataset.matrix == local_dataset.matrix).all()


@pytest.fixture(scope="module")
def interrupted_build(large_library, tmp_path_factory):
    """Kill the scheduler during a build. Return the project's path, the address and stderr."""
    directory = tmp_path_factory.mktemp("interrupted")
    project_path = directory / "project"
    with DaskCluster(directory) as cluster:
        scheduler = cluster.start_scheduler()
        cluster.start_worker()
        with start_command(*get_build_arguments(large_library, project_path, cluster)) as build:
            wait_until(lambda: count_analyzed_items(project_path))
            scheduler.kill()
            _, stderr = build.communicate(timeout=90)
    return project_path, cluster.address, stderr


def test_lost_scheduler_is_one_error(interrupted_build):
    _, _, stderr = interrupted_build
    assert "was lost" in stderr.splitlines()[-1]
    assert "Traceback" not in stderr
    assert "distributed" not in stderr


def test_unreachable_scheduler_is_an_error(interrupted_build, library, tmp_path):
    _, address, _ = interrupted_build
    message = run_expecting_error(
        "build", library, "--project", tmp_path / "project", "--scheduler", address
    )
    assert "cannot be reached" in message


def test_lost_scheduler_fails_no_file(interrupted_build, large_library):
    project_path, _, _ = interrupted_build
    status = sonomap.build(large_library, project_path).status()
    assert status["items"] == FILE_COUNT
    assert status["skipped"] == []


def test_version_mismatch_is_an_error_and_fails_no_file(cluster, library, tmp_path):
    project_path = tmp_path / "project"
    cluster.start_scheduler()
    cluster.start_worker(setup_code="import sonomap; sonomap.__version__ = '0.0.1'")
    assert "version" in run_expecting_error(*get_build_arguments(library, project_path, cluster))
    assert sonomap.Project(project_path).status()["skipped"] == []


def test_missing_mount_is_an_error_and_fails_no_file(cluster, library, tmp_path):
    mount_script = 'mount -t tmpfs tmpfs "$0" && exec "$@"'
    hide_library = ["unshare", "--mount", "sh", "-c", mount_script, str(library)]
    if subprocess.run([*hide_library, "true"], capture_output=True).returncode:
        pytest.skip("a mount namespace cannot be created here")
    project_path = tmp_path / "project"
    cluster.start_scheduler()
    cluster.start_worker(command_prefix=hide_library)
    assert "cannot see" in run_expecting_error(*get_build_arguments(library, project_path, cluster))
    assert sonomap.Project(project_path).status()["skipped"] == []


def test_build_works_over_tls(cluster, library, tmp_path):
    authority_path = tmp_path / "ca.pem"
    certificate_path = tmp_path / "node.pem"
    authority = trustme.CA()
    authority.cert_pem.write_to_path(authority_path)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate_path)
    cluster.environment["DASK_DISTRIBUTED__COMM__TLS__CA_FILE"] = str(authority_path)
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        cluster.environment[f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT"] = str(certificate_path)
    cluster.protocol = "tls"
    cluster.start_scheduler()
    cluster.start_worker()
    assert cluster.address.startswith("tls://")
    arguments = get_build_arguments(library, tmp_path / "project", cluster)
    assert "96 items" in run_command(*arguments, env=cluster.environment).stderr
