package io.arraylane.vectorindex.format;

import io.arraylane.index.Codebook;
import io.arraylane.index.ProbeLimits;
import java.io.DataInput;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** What a search needs besides the cells: the centroids, how far to probe, and where cells lie. */
public record Model(Codebook codebook, ProbeLimits limits, List<Part> parts) {
  private static final int MOST_CACHED = 8;

  // A generation never changes, and no other has its name.
  private static final Map<Generation, SoftReference<Model>> CACHE = new ConcurrentHashMap<>();

  /** Where tasks find a model. */
  public record Location(IndexFolder folder, Generation generation, long length)
      implements Serializable {
    public static Location of(IndexFolder folder, Manifest manifest) {
      return new Location(folder, manifest.generation(), manifest.modelLength());
    }

    /** Each JVM keeps the last few. {@code onRead} is told how many bytes it cost, if any. */
    public Model load(LongConsumer onRead) {
      SoftReference<Model> cached = CACHE.get(generation);
      Model model = cached == null ? null : cached.get();
      if (model == null) {
        model = read();
        onRead.accept(length);
        if (CACHE.size() >= MOST_CACHED) {
          CACHE.clear();
        }
        CACHE.put(generation, new SoftReference<>(model));
      }
      return model;
    }

    public Model read() {
      return Blocks.readFile(folder, generation.model(), length, Model::read);
    }

    public FileNotes notes(int file) {
      return open(load(bytes -> {})).notes(file);
    }

    public PartReader open(Model model) {
      return new PartReader(folder, model.codebook.cells(), model.parts);
    }
  }

  public List<Part> partsNamed(List<String> names) {
    Set<String> wanted = new HashSet<>(names);
    return parts.stream().filter(part -> wanted.contains(part.name())).toList();
  }

  /** Returns the file's length. */
  public long write(IndexFolder folder, Generation generation) throws IOException {
    return Blocks.writeFile(
        folder,
        generation.model(),
        out -> {
          codebook.write(out);
          limits.write(out);
          out.writeInt(parts.size());
          for (Part part : parts) {
            part.write(out);
          }
        });
  }

  private static Model read(DataInput in) throws IOException {
    Model model = new Model(Codebook.read(in), ProbeLimits.read(in), new ArrayList<>());
    for (int left = in.readInt(); left > 0; left--) {
      model.parts.add(Part.read(in));
    }
    return model;
  }
}
