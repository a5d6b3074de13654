import runpy

from support import ROOT


def test_the_pages_types_are_those_of_python():
    writer = runpy.run_path(str(ROOT / "web" / "build" / "protocol.py"))
    advice = "run: python web/build/protocol.py"
    assert writer["FILE"].read_text("utf-8") == writer["typescript"](), advice
