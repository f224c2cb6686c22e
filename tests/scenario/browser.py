"""Chromium and Firefox, driven through their drivers and kept off the network."""

import json
import os
import shutil

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"]


PREFERENCES = {"network.dns.disabled": True, "network.connectivity-service.enabled": False,
               "network.captive-portal-service.enabled": False, "network.trr.mode": 5,
               "network.proxy.type": 0}


class NoBrowser(Exception):
    pass


def start_chromium(profile):
    """A selenium driver with a window of 1280 by 800 pixels. `profile` is an empty folder."""
    try:
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service
    except ImportError:
        raise NoBrowser("python3-selenium") from None
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not chromedriver:
        raise NoBrowser("chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(chromedriver), options=options)
    resize(driver, 1280, 800)
    return driver


def start_firefox(profile):
    """The same for Firefox. $HOTASM_GECKODRIVER may name its driver."""
    try:
        from selenium import webdriver
        from selenium.webdriver.firefox.service import Service
    except ImportError:
        raise NoBrowser("python3-selenium") from None
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    geckodriver = os.environ.get("HOTASM_GECKODRIVER") or shutil.which("geckodriver")
    if not firefox or not geckodriver:
        raise NoBrowser("firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = firefox
    options.add_argument("--headless")
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    service = Service(geckodriver, log_path=os.devnull, env={**os.environ, "HOME": str(profile)})
    driver = webdriver.Firefox(service=service, options=options)
    resize(driver, 1280, 800)
    return driver


def resize(driver, width, height):
    """Firefox's window does not get narrower than about 500 pixels."""
    if driver.name == "firefox":
        frame = driver.execute_script("return outerHeight - innerHeight")
        driver.set_window_size(width, height + frame)
    else:
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})


def requests_of(driver):
    """The addresses that pages from disk have asked for since the last call."""
    events = (json.loads(entry["message"])["message"] for entry in driver.get_log("performance"))
    return {event["params"]["request"]["url"] for event in events
            if event["method"] == "Network.requestWillBeSent"
            and event["params"]["documentURL"].startswith("file:")}
