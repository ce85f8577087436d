import threading

from ui.console.models.worker import Worker


def test_the_worker_drops_superseded_requests_and_reports_failures():
    worker, release, answers = Worker("test"), threading.Event(), []
    worker.submit("busy", release.wait, lambda _: None, answers.append)
    for number in range(100):
        worker.submit("frame", lambda n=number: n, answers.append, answers.append)
    worker.submit("other", lambda: 1 / 0, answers.append, lambda error: answers.append(type(error)))
    release.set()
    worker.wait(60)
    worker.deliver()
    worker.close()
    assert answers == [99, ZeroDivisionError]
