package org.securekeeper.host.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import org.apache.jute.BinaryOutputArchive;
import org.apache.zookeeper.proto.SetDataRequest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordWriterTest {
  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"", "/plain", "/zoë", "/\0", "/\uD83D\uDD11"})
  void aRecordHasTheBytesThatStockGivesIt(String path) throws Exception {
    for (int size : new int[] {100_000, 3}) {
      var record = new SetDataRequest(path, new byte[size], 7);
      var stock = new ByteArrayOutputStream();
      BinaryOutputArchive.getArchive(stock).writeRecord(record, null);
      assertThat(RecordWriter.serialize(record)).isEqualTo(stock.toByteArray());
    }
  }
}
