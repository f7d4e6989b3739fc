package harness.decode;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcProto;
import org.apache.orc.impl.OrcCodecPool;

/** The rows of an ORC file, in the file's own schema. */
public final class OrcRows implements Rows {
  private final FSDataInputStream file;
  private final boolean interprets;
  private final CompressionKind compression;
  private final CompressionCodec codec;
  private final ByteBuffer scratch;
  private final OrcProto.Footer footer;
  private final Iterator<OrcProto.StripeInformation> stripes;
  private final Set<String> zones = new TreeSet<>();
  private Values rows;
  private long leftInStripe;

  /** Without `interprets`, dates and timestamps are given as they are stored. */
  public OrcRows(FSDataInputStream file, long length, boolean interprets) throws IOException {
    this.file = file;
    this.interprets = interprets;
    if (length < 4 || !Arrays.equals(Bytes.at(file, 0, 3), new byte[] {'O', 'R', 'C'})) {
      throw new IOException("The file is not an ORC file.");
    }
    int size = Bytes.at(file, length - 1, 1)[0] & 0xff;
    OrcProto.PostScript script = OrcProto.PostScript.parseFrom(Bytes.at(file, length - 1 - size, size));
    compression = CompressionKind.valueOf(script.getCompression().name());
    codec = OrcCodecPool.getCodec(compression);
    scratch = ByteBuffer.allocate((int) script.getCompressionBlockSize());
    long start = length - 1 - size - script.getFooterLength();
    footer = OrcProto.Footer.parseFrom(stream(start, script.getFooterLength()).whole());
    if (footer.getEncryption().getVariantsCount() > 0) {
      throw new IOException("The file has encrypted columns.");
    } else if (footer.getMetadataList().stream().anyMatch(x -> x.getName().startsWith("hive.acid."))) {
      throw new IOException("The file belongs to a transactional table.");
    }
    for (OrcProto.StripeInformation stripe : footer.getStripesList()) {
      zones.add(footerOf(stripe).getWriterTimezone());
    }
    stripes = footer.getStripesList().iterator();
  }

  @Override
  public String traits() {
    Map<String, String> keys = new TreeMap<>();
    footer.getMetadataList().forEach(x -> keys.put(x.getName(), Arrays.toString(x.getValue().toByteArray())));
    return Arrays.asList(footer.getTypesList(), compression, footer.getCalendar(), footer.getWriter(), zones, keys)
        .toString();
  }

  @Override
  public Object next() throws IOException {
    while (leftInStripe == 0) {
      if (!stripes.hasNext()) {
        return null;
      }
      start(stripes.next());
    }
    leftInStripe--;
    Object row = rows.next();
    if (row == null) {
      throw new IOException("The file has a row that is NULL as a whole.");
    }
    return row;
  }

  private void start(OrcProto.StripeInformation stripe) throws IOException {
    OrcProto.StripeFooter about = footerOf(stripe);
    Map<String, Bytes> streams = new HashMap<>();
    long offset = stripe.getOffset();
    for (OrcProto.Stream each : about.getStreamsList()) {
      if (offset >= stripe.getOffset() + stripe.getIndexLength() && each.getLength() > 0) {
        streams.put(OrcStripe.key(each.getColumn(), each.getKind()), stream(offset, each.getLength()));
      }
      offset += each.getLength();
    }
    rows = new OrcStripe(footer, about, streams, interprets).column(0);
    leftInStripe = stripe.getNumberOfRows();
  }

  private OrcProto.StripeFooter footerOf(OrcProto.StripeInformation stripe) throws IOException {
    long start = stripe.getOffset() + stripe.getIndexLength() + stripe.getDataLength();
    return OrcProto.StripeFooter.parseFrom(stream(start, stripe.getFooterLength()).whole());
  }

  private OrcStream stream(long offset, long length) throws IOException {
    return new OrcStream(Bytes.at(file, offset, length), codec, scratch);
  }

  @Override
  public void close() throws IOException {
    OrcCodecPool.returnCodec(compression, codec);
    file.close();
  }
}
