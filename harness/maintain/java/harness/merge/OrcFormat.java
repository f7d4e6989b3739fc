package harness.merge;

import harness.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.RecordReaderImpl;

/** Copies ORC rows with ORC's own library, into stripes of the usual size. */
final class OrcFormat implements Format {
  private final Table table;
  private final Configuration defaults = new Configuration(false); // the session's may name a schema
  private boolean isProleptic;

  OrcFormat(Table table) {
    this.table = table;
  }

  @Override
  public Output create(Path file, Path model) throws IOException {
    try (Reader like = reader(model); RecordReaderImpl rows = (RecordReaderImpl) like.rows()) {
      isProleptic = like.writerUsedProlepticGregorian();
      OrcProto.StripeFooter stripe = like.getStripes().isEmpty()
          ? OrcProto.StripeFooter.getDefaultInstance() : rows.readStripeFooter(like.getStripes().get(0));
      return new Stripes(file, like, stripe);
    }
  }

  private Reader reader(Path file) throws IOException {
    return OrcFile.createReader(file,
        OrcFile.readerOptions(defaults).filesystem(table.system(file)).convertToProlepticGregorian(isProleptic));
  }

  private final class Stripes implements Output {
    private final TimeZone usualZone = TimeZone.getDefault();
    private final Writer writer;
    private final VectorizedRowBatch gathered;

    Stripes(Path file, Reader like, OrcProto.StripeFooter stripe) throws IOException {
      TypeDescription schema = like.getSchema();
      OrcProto.Footer model = like.getFileTail().getFooter();
      OrcFile.WriterOptions options = OrcFile.writerOptions(defaults).setSchema(schema)
          .compress(like.getCompressionKind()).setProlepticGregorian(isProleptic)
          .bloomFilterColumns(bloomFilterColumns(schema, stripe));
      options.physicalWriter(new PhysicalFsWriter(table.system(file), file, options) {
        @Override
        public void finalizeStripe(OrcProto.StripeFooter.Builder footer, OrcProto.StripeInformation.Builder entry)
            throws IOException {
          super.finalizeStripe(
              stripe.hasWriterTimezone() ? footer.setWriterTimezone(stripe.getWriterTimezone()) : footer.clearWriterTimezone(),
              entry);
        }

        /** Where no calendar is named, readers choose one by the writer's number. */
        @Override
        public void writeFileFooter(OrcProto.Footer.Builder footer) throws IOException {
          footer.clearTypes().addAllTypes(model.getTypesList()).setWriter(model.getWriter());
          footer.clearMetadata().addAllMetadata(model.getMetadataList());
          super.writeFileFooter(model.hasCalendar() ? footer.setCalendar(model.getCalendar()) : footer.clearCalendar());
        }
      });
      // The library reads and writes timestamps in the JVM's zone, and has no other way to be told.
      if (stripe.hasWriterTimezone() && schema.toString().contains("timestamp")) {
        TimeZone.setDefault(TimeZone.getTimeZone(stripe.getWriterTimezone()));
      }
      try {
        writer = OrcFile.createWriter(file, options);
      } catch (IOException | RuntimeException failure) {
        TimeZone.setDefault(usualZone);
        throw failure;
      }
      gathered = schema.createRowBatch();
    }

    @Override
    public void copyAll(Path file) throws IOException {
      try (Batches batches = new Batches(file)) {
        while (batches.nextBatch()) {
          writer.addRowBatch(batches.batch);
        }
      }
    }

    @Override
    public Input open(Path file) throws IOException {
      return new Batches(file);
    }

    private void flush() throws IOException {
      prepare(gathered.cols);
      writer.addRowBatch(gathered);
      gathered.reset();
    }

    @Override
    public void close() throws IOException {
      try (Writer closing = writer) {
        flush();
      } finally {
        TimeZone.setDefault(usualZone);
      }
    }

    private final class Batches implements Input {
      private final Reader reader;
      private final RecordReader rows;
      private final VectorizedRowBatch batch;
      private int used;

      Batches(Path file) throws IOException {
        reader = reader(file);
        rows = reader.rows();
        batch = reader.getSchema().createRowBatch();
      }

      boolean nextBatch() throws IOException {
        used = 0;
        boolean hasRows = rows.nextBatch(batch);
        prepare(batch.cols);
        return hasRows;
      }

      @Override
      public boolean copyRow() throws IOException {
        if (used == batch.size && !nextBatch()) {
          return false;
        }
        for (int column = 0; column < batch.cols.length; column++) {
          gathered.cols[column].setElement(gathered.size, used, batch.cols[column]);
        }
        used++;
        if (++gathered.size == gathered.getMaxSize()) {
          flush();
        }
        return true;
      }

      @Override
      public void close() throws IOException {
        rows.close();
        reader.close();
      }
    }
  }

  /** Keeps the writer from changing calendars, and from taking 0.0 and -0.0 for one repeated value. */
  private void prepare(ColumnVector... columns) {
    for (ColumnVector column : columns) {
      if (column instanceof DoubleColumnVector && column.noNulls) {
        column.isRepeating = false;
      } else if (column instanceof DateColumnVector) {
        ((DateColumnVector) column).setUsingProlepticCalendar(isProleptic);
      } else if (column instanceof TimestampColumnVector) {
        ((TimestampColumnVector) column).setUsingProlepticCalendar(isProleptic);
      } else if (column instanceof StructColumnVector) {
        prepare(((StructColumnVector) column).fields);
      } else if (column instanceof UnionColumnVector) {
        prepare(((UnionColumnVector) column).fields);
      } else if (column instanceof ListColumnVector) {
        prepare(((ListColumnVector) column).child);
      } else if (column instanceof MapColumnVector) {
        prepare(((MapColumnVector) column).keys, ((MapColumnVector) column).values);
      }
    }
  }

  private static String bloomFilterColumns(TypeDescription schema, OrcProto.StripeFooter stripe) {
    List<String> names = new ArrayList<>();
    for (OrcProto.Stream stream : stripe.getStreamsList()) {
      if (stream.getKind().name().startsWith("BLOOM_FILTER") && stream.getColumn() > 0) {
        names.add(schema.findSubtype(stream.getColumn()).getFullFieldName());
      }
    }
    return String.join(",", names);
  }
}
