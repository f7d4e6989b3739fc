package harness.merge;

import harness.Table;
import java.io.IOException;
import java.util.Collections;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.GroupWriter;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;

/** Copies Parquet records with parquet-java, into row groups of the usual size. */
final class ParquetFormat implements Format {
  private final Table table;

  ParquetFormat(Table table) {
    this.table = table;
  }

  @Override
  public Output create(Path file, Path model) throws IOException {
    Builder builder;
    try (ParquetFileReader like = reader(model)) {
      builder = new Builder(new ParquetOutput(table, file, model), like.getFileMetaData().getSchema());
      for (BlockMetaData group : like.getRowGroups()) {
        for (ColumnChunkMetaData column : group.getColumns()) {
          if (column.getCodec() != group.getColumns().get(0).getCodec()) {
            throw new IOException("The files' columns have different codecs, and Hive's library writes only one.");
          }
          builder.withCompressionCodec(column.getCodec());
          builder.withBloomFilterEnabled(column.getPath().toDotString(), column.getBloomFilterOffset() > 0);
        }
      }
    }
    ParquetWriter<Group> writer = builder.withConf(new Configuration(false)).build();
    return new Output() {
      @Override
      public Input open(Path source) throws IOException {
        return new Records(reader(source), writer);
      }

      @Override
      public void close() throws IOException {
        writer.close();
      }
    };
  }

  /** The options are not the session's, which may hold a filter. */
  private ParquetFileReader reader(Path file) throws IOException {
    ParquetReadOptions options = ParquetReadOptions.builder().usePageChecksumVerification().build();
    return ParquetFileReader.open(HadoopInputFile.fromPath(file, table.conf), options);
  }

  private static final class Records implements Input {
    private final ParquetFileReader reader;
    private final ParquetWriter<Group> writer;
    private RecordReader<Group> records;
    private long left;

    Records(ParquetFileReader reader, ParquetWriter<Group> writer) {
      this.reader = reader;
      this.writer = writer;
    }

    @Override
    public boolean copyRow() throws IOException {
      while (left == 0) {
        PageReadStore group = reader.readNextRowGroup();
        if (group == null) {
          return false;
        }
        MessageType schema = reader.getFileMetaData().getSchema();
        records = new ColumnIOFactory(reader.getFileMetaData().getCreatedBy()).getColumnIO(schema)
            .getRecordReader(group, new GroupRecordConverter(schema));
        left = group.getRowCount();
      }
      left--;
      writer.write(records.read());
      return true;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }

  private static final class Builder extends ParquetWriter.Builder<Group, Builder> {
    private final ParquetOutput output;
    private final MessageType schema;

    Builder(ParquetOutput output, MessageType schema) {
      super(output);
      this.output = output;
      this.schema = schema;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected WriteSupport<Group> getWriteSupport(Configuration unused) {
      return new WriteSupport<Group>() {
        private GroupWriter groups;

        @Override
        public WriteContext init(Configuration conf) {
          return new WriteContext(schema, Collections.emptyMap());
        }

        @Override
        public void prepareForWrite(RecordConsumer consumer) {
          groups = new GroupWriter(consumer, schema);
        }

        @Override
        public void write(Group record) {
          groups.write(record);
        }

        @Override
        public FinalizedWriteContext finalizeWrite() {
          output.holdBackTheRest();
          return super.finalizeWrite();
        }
      };
    }
  }
}
