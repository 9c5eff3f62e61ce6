import subprocess
import sys


def test_triton_is_loaded_before_tensorflow(tmp_path):
    """In the other order, the real one ends the process with a segmentation fault."""
    (tmp_path / "triton.py").write_text("import sys\nassert 'tensorflow' not in sys.modules\n")
    code = "from lit_exseqreg.tagger import import_tensorflow as load; load(); import triton"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
