/**
 * The proofs' own readers of text, Parquet and ORC.
 *
 * <p>Hive and the merge read files with parquet-java, ORC's library and Hadoop's line reader. A
 * proof that used them too would miss every value that they misread. So this package decodes pages
 * and streams itself, and takes only the decompressors and the footers' parsers from them.
 *
 * <p>A value is null, a Boolean, Long, BigDecimal, Float, Double, byte[], LocalDate, {@link
 * harness.decode.Moment}, List, {@link harness.decode.Entries} or {@link harness.decode.Struct}.
 */
package harness.decode;
