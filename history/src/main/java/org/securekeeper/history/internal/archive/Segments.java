package org.securekeeper.history.internal.archive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The segments in an archive's folder, in their order. The archive's lock guards it. */
final class Segments implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Segments.class);

  final OpenFiles files = new OpenFiles();
  private final List<Segment> all = new ArrayList<>();

  Segments(Path folder) throws IOException {
    for (Path file : SegmentFile.in(folder)) {
      try {
        Segment found = Segment.open(file, files);
        if (found.end() == found.start()) {
          found.delete();
        } else {
          add(found);
        }
      } catch (DamagedFileException e) {
        Path aside = SegmentFile.beside(file, ".damaged");
        Files.move(file, aside, StandardCopyOption.REPLACE_EXISTING);
        Files.deleteIfExists(SegmentFile.beside(file, Index.SUFFIX));
        LOG.warn("{} It is now {}", e.getMessage(), aside);
      }
    }
  }

  List<Segment> all() {
    return all;
  }

  @Nullable Segment last() {
    return all.isEmpty() ? null : all.get(all.size() - 1);
  }

  /** The place of the first segment that is not {@code early}. Those that are come first. */
  private int placeAfter(Predicate<Segment> early) {
    int low = 0;
    for (int high = all.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (early.test(all.get(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** From the first that is not {@code early}. */
  List<Segment> after(Predicate<Segment> early) {
    return all.subList(placeAfter(early), all.size());
  }

  /** The one with that entry, if any has it. */
  @Nullable Segment of(long point) {
    List<Segment> rest = after(one -> one.end() < point);
    return rest.isEmpty() || rest.get(0).start() >= point ? null : rest.get(0);
  }

  Segment require(long point) throws DamagedFileException {
    Segment home = of(point);
    if (home == null) {
      throw new DamagedFileException("The archive lacks entry " + point + ".");
    }
    return home;
  }

  /** The last that does not start after {@code size}, if there is one. */
  @Nullable Segment reaching(long size) {
    int place = placeAfter(one -> one.start() <= size);
    return place == 0 ? null : all.get(place - 1);
  }

  void add(Segment segment) {
    all.add(placeAfter(one -> one.start() < segment.start()), segment);
  }

  /** Drops those of its entries that lie after {@code size}. */
  void cut(Segment segment, long size) throws IOException {
    all.remove(segment);
    if (size <= segment.start()) {
      segment.delete();
    } else {
      add(segment.cutAfter(size));
    }
  }

  @Override
  public void close() throws IOException {
    try (files) {
      for (Segment one : all) {
        one.rest();
      }
    }
  }
}
