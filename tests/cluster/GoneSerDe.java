/** A SerDe whose jar a later session lacks, so that Hive cannot read its table. */
public final class GoneSerDe extends org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe {
  public GoneSerDe() throws org.apache.hadoop.hive.serde2.SerDeException {}
}
