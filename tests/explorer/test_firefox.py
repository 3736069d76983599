"""What differs between browsers, in Firefox: files, links, the pointer and the layout."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.support.explorer import number_after, write_table

pytestmark = pytest.mark.slow

# Every request but those to this machine's own servers ends before it leaves the browser.
OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "app.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
}


class Page:
    def __init__(self, driver, wait_until):
        self.driver, self._wait_until = driver, wait_until

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)

    def find(self, selector):
        return self._wait_until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def text_with(self, selector, words):
        def text_if_so():
            text = self.find(selector).get_property("textContent").replace("\xa0", " ")
            return words in text and text

        return self._wait_until(text_if_so, 60)

    def type(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def page(wait_until, downloads):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (firefox and (geckodriver := shutil.which("geckodriver"))):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox or geckodriver is missing")
    options = webdriver.FirefoxOptions()
    options.binary_location = firefox
    options.add_argument("--headless")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    for name, value in (OFFLINE | saving).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        yield Page(driver, wait_until)


def test_typed_numbers_are_answered_drawn_and_read_by_the_pointer(page, server_url):
    page.open(f"{server_url}/#n=5000&d=768&learner=logistic&objective=false_positive_rate")
    page.type("#pi", "2%")
    page.type("#signal", "1,5")
    page.type("#C", "0,00001")
    page.text_with("#curl", '"pi": 0.02, "signal": 1.5}')
    cut = number_after("from 0 to", page.text_with("#sentence", "C = 0.00001 would"))
    page.text_with("#scores", f"Threshold −{-cut}")

    page.driver.execute_script("scrollTo(0, 0)")
    webdriver.ActionChains(page.driver).move_to_element(page.find("#scores .plot")).perform()
    page.text_with("#tip", "Majority flagged")


def test_a_file_is_advised_shared_and_asked_for_again_once_it_changes(
    page, server_url, tmp_path, wait_until, downloads
):
    path = write_table(tmp_path / "table.csv", {"ill": 40, "well": 260})
    page.open(f"{server_url}/#source=file&file_learner=logistic")
    page.text_with("#sentence", "Drop a data file")
    page.find("#file").send_keys(str(path))
    sentence = page.text_with("#sentence", "predict “ill” where its negated score exceeds")
    link = wait_until(lambda: "view=" in page.driver.current_url and page.driver.current_url)
    page.find("#report").click()
    wait_until((downloads / "report.html").exists, 60)

    write_table(path, {"ill": 50, "well": 260})
    os.utime(path, (0, path.stat().st_mtime + 5))
    page.find("#columns input").click()
    page.text_with("#sentence", "Choose it again")
    page.find("#file").send_keys(str(path))
    page.text_with("#file-facts", "50 minority rows of 310, 11 features")

    page.open(link)
    page.text_with("#sentence", sentence)
    page.text_with("#scores", "Threshold")
    page.open(link[:-2])
    page.text_with("#sentence", "This link was cut short")
