from tests.support import run_python


def test_missing_pytorch_error_gives_the_install_command(project):
    script = "import sys; sys.modules['torch'] = None; from sonomap.cli import main; main()"
    result = run_python("-c", script, "layers", project.path, check=False)
    assert 'pip install ".[deep]"' in result.stderr.splitlines()[-1]
