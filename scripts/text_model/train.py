"""Train the model that finds a page's main text, and print its weights as common/web/content/model.def has them."""

import argparse
from pathlib import Path

from examples import is_sound, read_examples, read_manual, read_wcxb, shortened
from network import Network

HEADING = """\
/* The weights of model.c, written by `make text-model`. They were trained on the development split of the Web
 * Content Extraction Benchmark (Murrough Foley, CC BY 4.0) and on pages of three manuals. */"""


def weights_as_c(network: Network) -> str:
    *hidden, last = network.layers
    rows = [row for layer in hidden for row in layer] + [last[:-1, 0], last[-1]]
    return "\n".join([HEADING] + ["{" + ",".join(f"{weight:.3f}F" for weight in row) + "}," for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path, help="the program that is built from dump.c")
    parser.add_argument("wcxb", type=Path, help="a folder of .jsonl.xz files whose rows have url, type, html, text")
    parser.add_argument("manuals", type=Path, nargs="*", help="folders of HTML documentation")
    arguments = parser.parse_args()

    pages = [page for page in read_wcxb(arguments.wcxb) if not page.is_held_out]
    if not pages:
        parser.error(f"{arguments.wcxb} has no .jsonl.xz files")
    pages += [shortened(page) for page in pages if page.kind == "article"]
    pages += [page for folder in arguments.manuals for page in read_manual(folder)]
    examples = list(filter(is_sound, read_examples(pages, arguments.dump)))
    network = Network(examples[0].features.shape[1], examples[0].relations)
    network.train(examples)
    print(weights_as_c(network))


if __name__ == "__main__":
    main()
