"""Builds the benchmark's real tables: WordNet's glosses, embedded by MiniLM.

`texts` has a unit vector for each gloss. `tokens` has the same run's token vectors, shuffled.
`words` is a part of another model's vocabulary, whose vectors cluster much less.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnxruntime
import pyarrow as pa
import pyarrow.parquet as pq
from benchmark_tables import FILES, Array
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
WORDS_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDNET = Path("/usr/share/wordnet")
TEXTS = 60_000
TOKENS = 500_000
WORDS = 60_000
BATCH = 64


def glosses(random: np.random.Generator) -> list[tuple[str, int]]:
    """Texts, each with the number of its lexicographer's file: 45 topics of uneven size."""
    found = [
        (line.split("|", 1)[1].strip(), int(line.split()[1]))
        for part in ("noun", "verb", "adj", "adv")
        for line in (WORDNET / f"data.{part}").read_text().splitlines()
        if not line.startswith(" ")
    ]
    return [found[i] for i in random.permutation(len(found))[:TEXTS]]


def embed(texts: list[str]) -> list[Array]:
    """A matrix of token vectors for each text. Batches of one length need no padding."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    ids = [each.ids for each in tokenizer.encode_batch(texts)]
    lengths = np.array([len(each) for each in ids])
    vectors: dict[int, Array] = {}
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) // BATCH)):
            tokens = np.array([ids[row] for row in batch])
            inputs = {
                "input_ids": tokens,
                "attention_mask": np.ones_like(tokens),
                "token_type_ids": np.zeros_like(tokens),
            }
            vectors.update(zip(batch, model.run(None, inputs)[0]))
    return [vectors[row] for row in range(len(ids))]


def write(folder: Path, vectors: Array, **columns: Array) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lists = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    table = pa.table({"id": np.arange(len(vectors)), **columns, "v": lists})
    rows = len(table) // FILES
    for part in range(FILES):
        pq.write_table(table.slice(part * rows, rows), folder / f"part-{part}.parquet")
    (folder / "_SUCCESS").touch()


def build(data: str) -> None:
    if not WORDNET.exists():
        raise FileNotFoundError(f"{WORDNET} is missing. On Debian, install wordnet-base.")
    random = np.random.default_rng(1)
    texts, topics = zip(*glosses(random))
    tokens = embed(list(texts))
    means = np.stack([each.mean(axis=0) for each in tokens])
    write(
        Path(data, f"texts-{TEXTS}"),
        means / np.linalg.norm(means, axis=1, keepdims=True),
        key=np.array(topics, dtype=np.int32),
        pop=random.random(TEXTS, dtype=np.float32),
    )
    every = np.concatenate(tokens)
    write(Path(data, f"tokens-{TOKENS}"), every[random.permutation(len(every))[:TOKENS]])


def build_words(data: str) -> None:
    with safe_open(hf_hub_download(WORDS_MODEL, "model.safetensors"), "numpy") as weights:
        vectors = weights.get_tensor("embeddings.word_embeddings.weight")
    chosen = np.random.default_rng(1).permutation(len(vectors))[:WORDS]
    write(Path(data, f"words-{WORDS}"), vectors[chosen])
