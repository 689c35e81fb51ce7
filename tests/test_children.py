import threading

import pytest

from stargrove import Cancelled
from stargrove.children import Child, ChildDied


@pytest.fixture
def child(tmp_path, monkeypatch):
    (tmp_path / "served.py").write_text("""
class Served:
    def wait(self, caller):
        self.earlier = caller
        caller.emit("waiting")
        caller.stop.wait()

    def speak_late(self, caller):
        print("noise on standard output", flush=True)
        self.earlier.emit("too late")
        return "fine"

    def crash(self, caller):
        import ctypes
        ctypes.string_at(8)
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Child("served:Served") as running:
        yield running


def test_neither_printing_nor_an_event_after_a_cancel_breaks_the_line(child):
    stop = threading.Event()
    with pytest.raises(Cancelled):
        child.call("wait").result(lambda _: stop.set(), stop)
    assert child.call("speak_late").result() == "fine"


def test_a_bug_in_the_child_arrives_with_its_traceback(child):
    with pytest.raises(RuntimeError, match=r"(?s)Traceback.*speak_late.*AttributeError"):
        child.call("speak_late").result()


def test_a_fault_in_native_code_ends_the_child(child):
    with pytest.raises(ChildDied):
        child.call("crash").result()
