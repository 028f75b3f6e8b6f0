import gc

from tegata._support.memory import collector_paused


def test_a_pause_that_begins_as_another_ends_leaves_the_collector_running(monkeypatch):
    other = collector_paused()
    other.__enter__()

    def paused_until_now():
        other.__exit__(None, None, None)
        return False

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", paused_until_now)
        with collector_paused():
            pass
    is_running = gc.isenabled()
    gc.enable()
    assert is_running
