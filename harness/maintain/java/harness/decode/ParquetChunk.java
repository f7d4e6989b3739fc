package harness.decode;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.CodecFactory.BytesDecompressor;

/** A position in one column of a row group, with the levels of the entry there. */
final class ParquetChunk {
  int repetition;
  int definition;
  private final ParquetField field;
  private final ByteArrayInputStream pages;
  private final BytesDecompressor codec;
  private long leftInChunk;
  private int leftInPage;
  private Runs repetitions;
  private Runs definitions;
  private Object[] dictionary;
  private Values values;

  ParquetChunk(ParquetField field, byte[] pages, long entries, BytesDecompressor codec)
      throws IOException {
    this.field = field;
    this.pages = new ByteArrayInputStream(pages);
    this.codec = codec;
    leftInChunk = entries;
    advance();
  }

  boolean isUsedUp() {
    return leftInChunk < 0;
  }

  /** Returns the entry's value, if it has one, and goes on to the next entry. */
  Object take() throws IOException {
    if (isUsedUp()) {
      throw new IOException("The column " + field.element.name + " has too few values.");
    }
    Object value = definition == field.definition ? values.next() : null;
    advance();
    return value;
  }

  private void advance() throws IOException {
    if (--leftInChunk < 0) {
      repetition = 0;
      return;
    }
    while (leftInPage == 0) {
      readPage();
    }
    leftInPage--;
    repetition = field.repetition == 0 ? 0 : (int) repetitions.next();
    definition = field.definition == 0 ? 0 : (int) definitions.next();
  }

  private void readPage() throws IOException {
    PageHeader header = Util.readPageHeader(pages);
    Bytes stored = new Bytes(new byte[header.compressed_page_size]);
    pages.read(stored.array, 0, stored.end);
    SchemaElement column = field.element;
    if (header.isSetDictionary_page_header()) {
      Values words = ParquetEncodings.plain(column, unpacked(stored, header));
      dictionary = new Object[header.dictionary_page_header.num_values];
      for (int i = 0; i < dictionary.length; i++) {
        dictionary[i] = words.next();
      }
    } else if (header.isSetData_page_header()) {
      DataPageHeader about = header.data_page_header;
      Bytes page = unpacked(stored, header);
      leftInPage = about.num_values;
      repetitions = firstVersionLevels(page, field.repetition, about.repetition_level_encoding);
      definitions = firstVersionLevels(page, field.definition, about.definition_level_encoding);
      start(about.encoding, page);
    } else if (header.isSetData_page_header_v2()) {
      DataPageHeaderV2 about = header.data_page_header_v2;
      leftInPage = about.num_values;
      repetitions = levels(stored.take(about.repetition_levels_byte_length), field.repetition);
      definitions = levels(stored.take(about.definition_levels_byte_length), field.definition);
      start(about.encoding, about.is_compressed ? unpacked(stored, header) : stored);
    }
  }

  /** A page of only NULLs may lack even the encoding's header, so it is read at the first value. */
  private void start(Encoding encoding, Bytes page) {
    values = () -> (values = ParquetEncodings.values(encoding, field.element, page, dictionary)).next();
  }

  private Bytes unpacked(Bytes stored, PageHeader header) throws IOException {
    int length = header.uncompressed_page_size - stored.position;
    BytesInput rest = BytesInput.from(stored.array, stored.position, stored.end - stored.position);
    return new Bytes(length == 0 ? new byte[0] : codec.decompress(rest, length).toByteArray());
  }

  private Runs firstVersionLevels(Bytes page, int most, Encoding encoding) throws IOException {
    if (most == 0) {
      return null;
    } else if (encoding == Encoding.RLE) {
      return levels(page.take(page.littleEndian(4)), most);
    }
    long[] all = page.packed(leftInPage, bitsFor(most), false);
    return new Runs(() -> all);
  }

  private static Runs levels(byte[] bytes, int most) {
    return ParquetEncodings.hybrid(new Bytes(bytes), bitsFor(most));
  }

  private static int bitsFor(int most) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(most);
  }
}
