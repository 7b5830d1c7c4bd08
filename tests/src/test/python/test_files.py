"""Parquet files between Arraylane and the Python libraries."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ENCODINGS = ["PLAIN", "BYTE_STREAM_SPLIT", "DELTA_BYTE_ARRAY"]


def test_every_float16_opens_in_every_encoding(spark, tmp_path):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[~np.isnan(halves)][:63_480]
    values = pa.array(halves, mask=np.arange(len(halves)) % 1000 == 7)
    lists = pa.FixedSizeListArray.from_arrays(values, 120)
    table = pa.table({"id": np.arange(len(lists)), "v": lists})
    pq.write_table(table, tmp_path / "dictionary.parquet")
    table.to_pandas(types_mapper=pd.ArrowDtype).to_parquet(tmp_path / "pd.parquet")
    pl.from_arrow(table).write_parquet(tmp_path / "polars.parquet")
    for encoding in ENCODINGS:
        for version in "1.0", "2.0":
            pq.write_table(
                table,
                tmp_path / f"{encoding}-{version}.parquet",
                use_dictionary=False,
                column_encoding={"v.list.element": encoding},
                data_page_version=version,
                data_page_size=9000,
            )
    expected = lists.cast(pa.list_(pa.float32())).to_pylist()
    rows = spark.read.parquet(str(tmp_path))
    assert rows.dtypes[1] == ("v", "array<float>")
    found = rows.collect()
    assert len(found) == 9 * len(expected)
    assert all(row.v == expected[row.id] for row in found)


@pytest.mark.parametrize("seed", range(4))
def test_what_we_write_reads_back_equal(spark, tmp_path, seed):
    kind = ["FLOAT", "DOUBLE", "TINYINT", "BIGINT"][seed]
    element = f"nullif(CAST(hash(id, i, {seed}) % 100 AS {kind}), 7Y)"
    rows = spark.sql(f"""
        SELECT id, transform(sequence(1, 5), i -> {element})::{kind}[5] AS sized,
          if(id % 9 = 0, NULL, transform(sequence(1, 2), i -> {element}))::{kind}[2] AS gappy,
          if(id % 7 = 0, NULL, filter(transform(sequence(1, 9), i -> {element}), x -> x > 0))
            AS ragged,
          string(id) AS name, named_struct('tags', array('a'), 'price', id * 1.5) AS s,
          date_from_unix_date(int(id)) AS day
        FROM range(0, 500, 1, 1)
    """)
    rows.write.option("parquet.page.size", 300 << seed).mode("overwrite").parquet(str(tmp_path))
    expected = [row.asDict(recursive=True) for row in rows.collect()]
    by_arrow, by_polars = pq.read_table(tmp_path), pl.read_parquet(tmp_path / "*.parquet")
    assert by_arrow.to_pylist() == by_polars.to_dicts() == expected
    assert by_arrow["sized"].type.list_size == by_polars["sized"].dtype.size == 5
    assert pa.types.is_list(by_arrow["gappy"].type)


def test_an_append_follows_the_files_that_are_there(spark, tmp_path):
    rows = spark.sql("SELECT array(1F, 2F) AS v, timestamp_seconds(86400) AS at")
    sized = rows.selectExpr("v::FLOAT[2]", "at")
    for name, first in ("plain", rows), ("sized", sized):
        first.write.parquet(str(tmp_path / name))
        sized.write.mode("append").parquet(str(tmp_path / name))
    plain, fixed = (pl.read_parquet(tmp_path / name / "*.parquet") for name in ("plain", "sized"))
    assert plain.to_dicts() == fixed.to_dicts() and len(plain) == 2
    assert (plain["v"].dtype, fixed["v"].dtype) == (pl.List(pl.Float32), pl.Array(pl.Float32, 2))
