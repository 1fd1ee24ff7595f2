"""A long job in a real kernel shows a progress bar, and Interrupt Kernel stops it cleanly."""

import os

import pytest
from jupyter_client.manager import start_new_kernel

JOBS = [
    "qm.train(world, qm.QMC(), steps=10**9)",
    "qm.train(world, qm.QLearning(), steps=10**9)",
    "qm.train(world, qm.Sarsa(trace=1, discount=1), steps=10**9)",
    "qm.agreement.train_team(world, qm.QMC(), agents=200, rounds=10**6)",
    "qm.agreement.learn_situated(agents=200, steps=10**9)",
]


@pytest.fixture(scope="module")
def kernel():
    env = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    manager, client = start_new_kernel(env=env)
    setup = "import qmclib as qm, qmclib.command; qmclib.command.warm()"
    client.execute_interactive(
        f"{setup}; world = qm.maze(qm.SUTTON_MAZE)", output_hook=id
    )
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("job", JOBS)
def test_a_job_of_hours_shows_a_bar_and_can_be_interrupted(kernel, job):
    manager, client = kernel
    bars = []

    def interrupt_at_the_bar(message):
        if "%|" in message["content"].get("text", "") and not bars:
            bars.append(message)
            manager.interrupt_kernel()

    reply = client.execute_interactive(
        job, output_hook=interrupt_at_the_bar, stop_on_error=False, timeout=120
    )
    assert reply["content"]["ename"] == "KeyboardInterrupt"
