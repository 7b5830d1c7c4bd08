import arraylane
import pytest


def test_an_index_is_made_used_refreshed_and_dropped(spark, tmp_path, capsys):
    folder = str(tmp_path / "it's a table")
    table = f"parquet.`{folder}`"
    spark.range(0, 1500, 1, 1).selectExpr("id", "array(float(id), 1F) AS v").write.parquet(folder)
    arraylane.create_index(spark, table, "near", "v", "l2")
    arraylane.create_index(spark, table, "near", "v", if_not_exists=True)
    with pytest.raises(Exception, match="already has a vector index named near"):
        arraylane.create_index(spark, table, "near", "v")
    spark.sql("SELECT -1L AS id, array(7.2F, 1F) AS v").write.mode("append").parquet(folder)
    assert arraylane.indexes(spark, table).first()[:5] == ("near", "v", "l2", 1, 1)

    found = arraylane.search(spark.read.parquet(folder), "v", [7.2, 1], 2, "l2", recall=0.95)
    assert [row.id for row in found.collect()] == [-1, 7]
    found.explain()
    assert "ArraylaneIndexSearch" in capsys.readouterr().out

    arraylane.refresh_index(spark, table, "near")
    assert arraylane.indexes(spark, table).first().unindexed_files == 0
    arraylane.drop_index(spark, table, "near")
    arraylane.drop_index(spark, table, "near", if_exists=True)
    assert arraylane.indexes(spark, table).count() == 0
