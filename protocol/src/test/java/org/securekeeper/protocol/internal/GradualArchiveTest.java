package org.securekeeper.protocol.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.InputArchive;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.quorum.QuorumPacket;
import org.junit.jupiter.api.Test;

class GradualArchiveTest {
  private static final int MIB = 1 << 20;

  private final GradualArchive.Allowance allowance = GradualArchive.Allowance.of(100, MIB);

  private InputArchive archive(byte[] bytes) {
    var input = new DataInputStream(new ByteArrayInputStream(bytes));
    return new GradualArchive(input, Integer.MAX_VALUE - 1, allowance);
  }

  private static byte[] announcing(int length, int sent) {
    return new WireWriter().u32(length).bytes(new byte[sent]).toBytes();
  }

  @Test
  void readsWhatJutesOwnReaderReads() throws IOException {
    Random random = new Random(1);
    for (int size : List.of(-1, 0, 100, 101, 65_535, 65_536, 65_537, 131_072, MIB)) {
      byte[] data = size < 0 ? null : new byte[size];
      List<Id> ids = size < 0 ? null : new ArrayList<>();
      if (size >= 0) {
        random.nextBytes(data);
        ids.addAll(List.of(new Id("é".repeat(size / 4), null), new Id("", "x")));
      }
      var written = new ByteArrayOutputStream();
      BinaryOutputArchive.getArchive(written)
          .writeRecord(new QuorumPacket(random.nextInt(), random.nextLong(), data, ids), "");
      QuorumPacket ours = new QuorumPacket();
      QuorumPacket jutes = new QuorumPacket();
      archive(written.toByteArray()).readRecord(ours, "");
      BinaryInputArchive.getArchive(new ByteArrayInputStream(written.toByteArray()))
          .readRecord(jutes, "");
      assertThat(ours.getData()).isEqualTo(jutes.getData());
      assertThat(ours).usingRecursiveComparison().ignoringFields("data").isEqualTo(jutes);
    }
  }

  @Test
  void aLengthAloneAllocatesNextToNothing() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    InputArchive archive = archive(announcing(775_000_000, 10));
    long before = threads.getCurrentThreadAllocatedBytes();
    assertThatThrownBy(() -> archive.readString("")).isInstanceOf(EOFException.class);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(16 * MIB);
  }

  @Test
  void aValueBeyondTheAllowanceIsRefusedAndGivesItBack() throws IOException {
    assertThatThrownBy(() -> archive(announcing(MIB + 1, MIB + 1)).readBuffer(""))
        .hasMessageStartingWith("Unreasonable length = 1048577");
    assertThatThrownBy(() -> archive(announcing(MIB, MIB - 1)).readBuffer(""))
        .isInstanceOf(EOFException.class);
    assertThat(archive(announcing(MIB, MIB)).readBuffer("")).hasSize(MIB);
  }

  @Test
  void aLengthBelowZeroOrAboveTheLimitIsRefused() {
    for (int length : List.of(-2, Integer.MIN_VALUE, Integer.MAX_VALUE)) {
      assertThatThrownBy(() -> archive(announcing(length, 0)).readBuffer(""))
          .hasMessage("Unreasonable length = " + length);
    }
  }
}
