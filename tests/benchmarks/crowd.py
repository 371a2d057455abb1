"""Many phones in one light process. Each asks what the recorder asks, on its own connection."""

import asyncio
import json
import time
import uuid
from collections import Counter

BOUNDARY = "batao-benchmark-boundary"
TRICKLE_BYTES_A_SECOND = 5000
HELD, TOP_UP_AT, FIRST_POLL_S, LONGEST_POLL_S = 30, 25, 0.3, 15


class Caller:
    def __init__(self, port, token=""):
        self.port, self.token, self.writer = port, token, None

    async def ask(self, method, path, body=b"", kind="application/json", trickle=False):
        if self.writer is None or self.reader.at_eof():
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Content-Type: {kind}"]
        lines += [f"Content-Length: {len(body)}"]
        lines += [f"Authorization: Bearer {self.token}"] if self.token else []
        request = "\r\n".join([*lines, "\r\n"]).encode() + body
        step = TRICKLE_BYTES_A_SECOND // 4 if trickle else len(request)
        for start in range(0, len(request), step):
            self.writer.write(request[start : start + step])
            await asyncio.sleep(0.25 if trickle else 0)
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        answer = await self.reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        status = int(head.split()[1])
        assert status < 300, f"{method} answered {status}"
        return json.loads(answer)

    def hang_up(self):
        if self.writer:
            self.writer.close()
        self.writer = None


class Phone(Caller):
    stimuli = ()

    async def join(self):
        campaign = await self.ask("GET", "/api/v1/campaigns/demo")
        profile = {"name": "Test Speaker", "birth_year": 1999, "birth_month": 1, "gender": "other"}
        profile["answers"] = {q["key"]: q["choices"][0]["value"] for q in campaign["questions"]}
        profile["consent_version"] = campaign["consent"]["version"]
        joined = await self.ask(
            "POST", "/api/v1/campaigns/demo/speakers", json.dumps(profile).encode()
        )
        self.token, self.path = joined["token"], f"/api/v1/speakers/{joined['id']}"
        await self.refresh()
        self.hang_up()
        return self

    async def refresh(self):
        """Asks as recorder/prompts.js does."""
        count = HELD if len(self.stimuli) <= TOP_UP_AT else len(self.stimuli)
        self.stimuli = await self.ask("GET", f"{self.path}/stimuli?count={count}")

    async def upload(self, audio, path=None, trickle=False):
        field = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        body = f"{field}stimulus\r\n\r\n{self.stimuli.pop(0)['id']}\r\n"
        body = f'{body}{field}audio; filename="take"\r\n\r\n'.encode() + audio
        body += f"\r\n--{BOUNDARY}--\r\n".encode()
        address = f"{path or self.path}/recordings/{uuid.uuid4()}"
        await self.ask("PUT", address, body, f"multipart/form-data; boundary={BOUNDARY}", trickle)
        return address

    async def verdict(self, address, sent_at):
        """Polls as recorder/progress.js does."""
        await asyncio.sleep(sent_at + FIRST_POLL_S - time.monotonic())
        wait_s, take = FIRST_POLL_S, address.rpartition("/")[2]
        while True:
            progress = await self.ask("GET", f"{self.path}/progress?take={take}")
            if progress["take"]["status"] != "pending":
                return progress["take"]["status"]
            await asyncio.sleep(max(wait_s, progress["wait_s"]))
            wait_s = min(wait_s * 1.4, LONGEST_POLL_S)


class Tally:
    def __init__(self):
        self.upload_s, self.credit_s, self.errors, self.statuses = [], [], Counter(), Counter()

    async def save(self, phone, audio, due):
        """Timed from when Save was due, so a stalled server cannot hide by slowing its clients."""
        await asyncio.sleep(due - time.monotonic())
        try:
            address = await phone.upload(audio)
            sent_at = time.monotonic()
            self.upload_s.append(sent_at - due)
            await phone.refresh()
            self.statuses[await phone.verdict(address, sent_at)] += 1
            self.credit_s.append(time.monotonic() - due)
        except (AssertionError, OSError, EOFError) as error:
            self.errors[repr(error)] += 1
            phone.hang_up()


async def join(port, count):
    phones = []
    for start in range(0, count, 4):
        phones += await asyncio.gather(*(Phone(port).join() for _ in range(min(4, count - start))))
    return phones


async def speak(phones, takes, every_s, chance):
    """Each phone saves a take every `every_s`, from a random start, until the takes run out."""
    tally, start = Tally(), time.monotonic() + 0.5

    async def sitting(phone, own, first):
        for number, path in enumerate(own):
            await tally.save(phone, path.read_bytes(), first + number * every_s)
        phone.hang_up()

    await asyncio.gather(
        *(
            sitting(phone, takes[number :: len(phones)], start + chance.uniform(0, every_s))
            for number, phone in enumerate(phones)
        )
    )
    return tally


async def burst(phones, takes, path=None):
    """Every phone empties its queue at once. Returns takes a second, and the failures."""

    async def drain(phone, own):
        for audio in own:
            await phone.upload(audio, path)
        phone.hang_up()

    contents = [take.read_bytes() for take in takes]
    started = time.monotonic()
    draining = (drain(phone, contents[n :: len(phones)]) for n, phone in enumerate(phones))
    failures = [each for each in await asyncio.gather(*draining, return_exceptions=True) if each]
    return len(takes) / (time.monotonic() - started), failures
