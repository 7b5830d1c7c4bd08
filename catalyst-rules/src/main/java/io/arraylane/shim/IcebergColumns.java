package io.arraylane.shim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns that a scan of Iceberg's reads, in the JSON of its specification. */
public final class IcebergColumns {
  private static final int POSITION_ID = Integer.MAX_VALUE - 2;
  private static final ObjectMapper MAPPER = new ObjectMapper();

  final String json;
  private final ObjectNode schema;

  IcebergColumns(String json) {
    this.json = json;
    try {
      schema = (ObjectNode) MAPPER.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Only those with these names, of which the last may be {@link Iceberg#POSITION}. */
  public IcebergColumns only(List<String> names) {
    ArrayNode fields = schema.arrayNode();
    for (JsonNode field : schema.get("fields")) {
      if (names.contains(field.get("name").asText())) {
        fields.add(field);
      }
    }
    if (fields.size() < names.size()) {
      fields
          .addObject()
          .put("id", POSITION_ID)
          .put("name", Iceberg.POSITION)
          .put("required", true)
          .put("type", "long");
    }
    return new IcebergColumns(schema.deepCopy().set("fields", fields).toString());
  }

  /** The id of each column, by its name of today. */
  public Map<String, Integer> idsByName() {
    Map<String, Integer> ids = new HashMap<>();
    schema
        .get("fields")
        .forEach(field -> ids.put(field.get("name").asText(), field.get("id").asInt()));
    return ids;
  }

  /** The ids of the columns and of all that is nested in them. */
  public Set<Integer> allIds() {
    return Stream.of("id", "element-id", "key-id", "value-id")
        .flatMap(key -> schema.findValues(key).stream())
        .map(JsonNode::asInt)
        .collect(Collectors.toSet());
  }

  /** Iceberg's own {@code Schema}, from the library that {@code neighbour} is from. */
  Object toSchema(Object neighbour) {
    return Members.callStatic(
        Members.load(neighbour, "org.apache.iceberg.SchemaParser"), "fromJson", json);
  }
}
