"""Pages as graphs of boxes, with a label for each leaf: how much of it is in the page's true text."""

import json
import lzma
import random
import re
import subprocess
import zlib
from collections import Counter
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Iterator, Optional
from urllib.parse import urlsplit

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float32]
EDGE = np.dtype([("relation", "u4"), ("near", "u4"), ("far", "u4"), ("weight", "f4")])
SHINGLE = 3  # words in a row by which a leaf is looked for in the true text
PAGES_OF_A_MANUAL = 50


@dataclass
class Page:
    html: str
    truth: Optional[str]  # None if all that the rules keep is content
    kind: str
    is_held_out: bool = False


@dataclass
class Example:
    page: Page
    features: Floats
    relations: int
    edges: npt.NDArray[np.void]
    leaves: dict[int, list[str]]  # the words of each, by box
    labels: Floats
    weights: Floats


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def shingles(sequence: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(sequence[i:] for i in range(SHINGLE))))


def f1(got: list[str], wanted: list[str]) -> float:
    """WCXB's measure."""
    return 2 * (Counter(got) & Counter(wanted)).total() / (len(got) + len(wanted)) if got or wanted else 1


def read_wcxb(folder: Path) -> Iterator[Page]:
    """A quarter of the sites are held out, so that no site is on both sides."""
    for part in sorted(folder.glob("*.jsonl.xz")):
        for row in map(json.loads, lzma.open(part)):
            site = (urlsplit(row["url"]).hostname or "").removeprefix("www.")
            yield Page(row["html"], row["text"], row["type"], zlib.crc32(site.encode()) % 4 == 0)


def read_manual(folder: Path) -> Iterator[Page]:
    """WCXB has few pages of plain documentation, whose indexes and lists of links are content."""
    for path in random.Random(0).sample(sorted(folder.rglob("*.html")), PAGES_OF_A_MANUAL):
        yield Page(path.read_text(errors="replace"), None, "manual")


def shortened(page: Page) -> Page:
    """WCXB's articles are long. Without most of their paragraphs they are like news, with much around little."""
    known, chance = set(shingles(words(page.truth or ""))), random.Random(len(page.html))
    room = chance.uniform(120, 500)

    def keep_or_cut(match: re.Match[str]) -> str:
        nonlocal room
        own = shingles(words(unescape(re.sub(r"<[^>]*>", "", match[0]))))
        if sum(shingle in known for shingle in own) <= len(own) * 0.7 or not own:
            return match[0]
        room -= len(own)
        return match[0] if room + len(own) > 0 else ""

    html = re.sub(r"(?s)<(p|h[2-4]|ul|ol|table)\b[^>]*>.{0,8000}?</\1>", keep_or_cut, page.html)
    return Page(html, page.truth, "short", page.is_held_out)


def label(leaves: list[list[str]], truth: list[str]) -> list[float]:
    """A leaf of a few words could be anywhere, so it counts only next to a longer one that is in the text."""
    unclaimed, text = Counter(shingles(truth)), f" {' '.join(truth)} "
    labels: list[Optional[float]] = []
    for leaf in leaves:
        own = Counter(shingles(leaf))
        found = Counter({shingle: min(count, unclaimed[shingle]) for shingle, count in own.items()})
        labels.append(min(1.0, 1.25 * found.total() / own.total()) if len(leaf) > SHINGLE else None)
        if (labels[-1] or 0) > 0.7:
            unclaimed.subtract(found)

    def is_near_text(others: list[Optional[float]]) -> bool:
        return next((other for other in others if other is not None), 0) > 0.5

    spare = Counter(truth)
    spare.subtract(word for leaf, known in zip(leaves, labels) if (known or 0) > 0.7 for word in leaf)
    result = []
    for i, (leaf, known) in enumerate(zip(leaves, labels)):
        if known is None:
            is_near = is_near_text(labels[max(0, i - 8):i][::-1]) or is_near_text(labels[i:i + 8])
            known = float(is_near and f" {' '.join(leaf)} " in text and all(spare[word] > 0 for word in leaf))
            spare.subtract(leaf if known else [])
        result.append(known)
    return result


def example_of(page: Page, features: Floats, relations: int, edges: npt.NDArray[np.void], lines: str) -> Example:
    leaves = {i: words(line) for i, line in enumerate(lines.split("\n")) if line}
    labels, weights = np.zeros(len(features), np.float32), np.zeros(len(features), np.float32)
    boxes = [i for i, leaf in leaves.items() if leaf]
    labels[boxes] = 1 if page.truth is None else label([leaves[i] for i in boxes], words(page.truth))
    # Pages count alike, and leaves by their length, but a heading counts for more than its few words.
    weights[boxes] = [min(len(leaves[i]), 200) + 8 for i in boxes]
    weights /= max(300.0, float(weights @ (0.25 + 0.75 * labels)))
    return Example(page, features, relations, edges, leaves, labels, weights)


def read_examples(pages: list[Page], dump: Path) -> Iterator[Example]:
    given = b"".join(page.html.replace("\0", "").encode(errors="replace") + b"\0" for page in pages)
    output, at = subprocess.run(dump.resolve(), input=given, stdout=subprocess.PIPE, check=True).stdout, 0
    for page in pages:
        width, relations, box_count, edge_count, length = map(int, np.frombuffer(output, "u4", 5, at))
        features = np.frombuffer(output, np.float32, box_count * width, at + 20).reshape(box_count, width)
        edges = np.frombuffer(output, EDGE, edge_count, at + 20 + features.nbytes)
        at += 20 + features.nbytes + edges.nbytes + length
        yield example_of(page, features, relations, edges, output[at - length:at].decode())


def is_sound(example: Example) -> bool:
    """False where the labels would mislead: the true text is largely not in the page, or stops short of its end."""
    kept = [word for i, leaf in example.leaves.items() if example.labels[i] > 0.5 for word in leaf]
    parents = example.edges[example.edges["relation"] == 0]["far"]
    flows = Counter(parents[i] for i, leaf in example.leaves.items() if example.labels[i] > 0.5 and len(leaf) > 12)
    left_out = sum(len(leaf) for i, leaf in example.leaves.items()
                   if example.labels[i] < 0.5 and len(leaf) > 12 and flows[parents[i]] > 2)
    if left_out > len(kept) / 3:
        return False
    if example.page.truth is None or example.page.kind == "short":
        return len(kept) > (0 if example.page.truth is None else 50)
    return bool(kept) and f1(kept, words(example.page.truth)) > 0.6
