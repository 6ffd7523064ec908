"""Each case fetches one page with a timeout, and gives None if that ran out."""

import http.client
import urllib.request
from contextlib import suppress
from urllib.parse import urlsplit

import aiohttp
import httpx
import requests


def urllib_urlopen(url, timeout):
    with suppress(TimeoutError):
        return urllib.request.urlopen(url, timeout=timeout).read().decode()


def http_client(url, timeout):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=timeout)
    connection.request("GET", urlsplit(url).path)
    with suppress(TimeoutError):
        return connection.getresponse().read().decode()


def requests_get(url, timeout):
    with suppress(requests.ReadTimeout):
        return requests.get(url, timeout=timeout).text


def httpx_get(url, timeout):
    with suppress(httpx.ReadTimeout):
        return httpx.get(url, timeout=timeout).text


async def httpx_async_get(url, timeout):
    async with httpx.AsyncClient(timeout=timeout) as client:
        with suppress(httpx.ReadTimeout):
            return (await client.get(url)).text


async def _aiohttp_get(url, timeout):
    async with aiohttp.ClientSession(timeout=timeout) as session:
        with suppress(TimeoutError):
            return await (await session.get(url)).text()


async def aiohttp_total(url, timeout):
    return await _aiohttp_get(url, aiohttp.ClientTimeout(total=timeout))


async def aiohttp_sock_read(url, timeout):
    return await _aiohttp_get(url, aiohttp.ClientTimeout(sock_read=timeout))


def _requests_with_backoff(url, retries, factor):
    session = requests.Session()
    retry = requests.adapters.Retry(retries, backoff_factor=factor, status_forcelist=[500], raise_on_status=False)
    session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry))
    return session.get(url).status_code


def _httpx_waiting_for_its_pool(urls, timeout):
    limits, timeouts = httpx.Limits(max_connections=1), httpx.Timeout(None, pool=timeout)
    with httpx.Client(limits=limits, timeout=timeouts) as client, client.stream("GET", urls[0]):
        with suppress(httpx.PoolTimeout):
            return client.get(urls[1]).text
        return None
