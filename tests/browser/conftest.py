import shutil

import pytest

from tools.lessons import ROOT


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return shutil.copytree(ROOT / "notebooks", tmp_path_factory.mktemp("lab") / "lessons")


@pytest.fixture(scope="session")
def lab(folder):
    from tools.browser import chromium, serve  # Playwright is not in the students' lock

    with serve(folder) as server, chromium() as browser:
        yield browser, server


@pytest.fixture
def open_tab(lab):
    from tools.browser import Tab

    tabs = []
    yield lambda name, **options: tabs.append(Tab(*lab, name, **options)) or tabs[-1]
    for tab in tabs:
        tab.close()
