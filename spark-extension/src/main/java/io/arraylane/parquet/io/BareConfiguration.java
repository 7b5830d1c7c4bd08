package io.arraylane.parquet.io;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * A configuration that is sent without the source of each property. Hadoop gzips each source on its
 * own, which is most of the cost of a broadcast, and a scan of ours makes up to four.
 */
public final class BareConfiguration extends Configuration {
  public BareConfiguration(Configuration other) {
    super(other);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Properties properties = getProps();
    WritableUtils.writeVInt(out, properties.size());
    for (Map.Entry<Object, Object> property : properties.entrySet()) {
      Text.writeString(out, (String) property.getKey());
      Text.writeString(out, (String) property.getValue());
      WritableUtils.writeCompressedStringArray(out, null);
    }
  }
}
