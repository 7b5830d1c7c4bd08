"""Parquet files between Arraylane and the Python libraries."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SIZES = "arraylane.fixedSizeLists"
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
    pq.write_table(
        table,
        tmp_path / "all-split.parquet",
        use_dictionary=False,
        use_byte_stream_split=True,
    )
    expected = lists.cast(pa.list_(pa.float32())).to_pylist()
    rows = spark.read.parquet(str(tmp_path))
    assert rows.dtypes[1] == ("v", "array<float>")
    found = rows.collect()
    assert len(found) == 10 * len(expected)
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
    options = {"parquet.page.size": 300 << seed, SIZES: True}
    rows.write.options(**options).mode("overwrite").parquet(str(tmp_path))
    expected = [row.asDict(recursive=True) for row in rows.collect()]
    by_arrow, by_polars = pq.read_table(tmp_path), pl.read_parquet(tmp_path / "*.parquet")
    assert by_arrow.to_pylist() == by_polars.to_dicts() == expected
    assert by_arrow["sized"].type.list_size == by_polars["sized"].dtype.size == 5
    assert pa.types.is_list(by_arrow["gappy"].type)


APPENDS = {
    "the same size": "array(3F, 4F)::FLOAT[2]",
    "a NULL row": "if(id = 0, NULL, array(3F, 4F))::FLOAT[2]",
    "a plain list": "if(id = 0, array(3F), array(3F, 4F))",
    "another size": "array(3F, 4F, 5F)::FLOAT[3]",
}


@pytest.mark.parametrize("appended", APPENDS)
def test_other_readers_open_a_folder_after_any_append(spark, tmp_path, appended):
    expected = []
    for n, value in enumerate(["array(1F, 2F)::FLOAT[2]", APPENDS[appended]]):
        rows = spark.sql(f"SELECT id + {2 * n} AS id, {value} AS v FROM range(0, 2, 1, 1)")
        rows.write.mode("append").parquet(str(tmp_path))
        expected += [row.asDict() for row in rows.collect()]
    files = str(tmp_path / "*.parquet")
    assert pl.read_parquet(files).sort("id").to_dicts() == expected
    assert pq.read_table(tmp_path).sort_by("id").to_pylist() == expected
    by_duckdb = duckdb.read_parquet(files).order("id").fetchall()
    assert [{"id": id_, "v": v} for id_, v in by_duckdb] == expected


def test_an_append_follows_the_files_that_are_there(spark, tmp_path):
    sized = spark.sql("SELECT array(1F, 2F)::FLOAT[2] AS v, timestamp_seconds(86400) AS at")
    for name in "plain", "sized":
        sized.write.option(SIZES, name == "sized").parquet(str(tmp_path / name))
        sized.write.mode("append").parquet(str(tmp_path / name))
    plain, fixed = (pl.read_parquet(tmp_path / name / "*.parquet") for name in ("plain", "sized"))
    assert plain.to_dicts() == fixed.to_dicts() and len(plain) == 2
    assert (plain["v"].dtype, fixed["v"].dtype) == (pl.List(pl.Float32), pl.Array(pl.Float32, 2))

    folder = tmp_path / "sized"
    before = set(folder.glob("*.parquet"))
    sized.selectExpr("array_value(1F) AS v", "at").write.mode("append").parquet(str(folder))
    (other_size,) = set(folder.glob("*.parquet")) - before
    assert pa.types.is_list(pq.read_schema(other_size).field("v").type)

    with pytest.raises(Exception, match="is 'yes', but must be true or false"):
        sized.write.option(SIZES, "yes").mode("overwrite").parquet(str(folder))
    assert other_size.exists()
