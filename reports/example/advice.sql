-- Builds harness.twmask_partitioned, with the original's columns. Query that name.
-- The INSERT fails at ASSERT_TRUE, and writes nothing, if its table has rows already.
SET hive.execution.engine=tez;
SET hive.merge.tezfiles=false;
SET mapreduce.input.fileinputformat.list-status.num-threads=1;
SET hive.exec.compress.output=false;
SET tez.grouping.split-count=4;
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=10000;
SET hive.exec.max.dynamic.partitions.pernode=10000;
SET hive.optimize.sort.dynamic.partition.threshold=-1;
SET hive.strict.checks.cartesian.product=false;
CREATE TABLE `harness`.`twmask_partitioned_rows` (`code` STRING, `name` STRING, `address` STRING, `tel` STRING, `adult` INT, `child` INT, `dt` STRING)
PARTITIONED BY (`day` STRING)
STORED AS PARQUET
TBLPROPERTIES ('parquet.compression'='SNAPPY');
INSERT INTO TABLE `harness`.`twmask_partitioned_rows`
SELECT `code`, `name`, `address`, `tel`, `adult`, `child`, `dt`, `day` FROM `harness`.`twmask__text`
CROSS JOIN (SELECT count(*) AS `_rows` FROM (SELECT `code`, `name`, `address`, `tel`, `adult`, `child`, `dt`, `day` FROM `harness`.`twmask_partitioned_rows` LIMIT 1) `_first`) `_target`
WHERE assert_true(`_rows` = 0) IS NULL;
CREATE VIEW `harness`.`twmask_partitioned` AS
SELECT `code`,
  `name`,
  `address`,
  `tel`,
  `adult`,
  `child`,
  `dt`,
  `day`,
  CAST(substr(dt, 1, 4) || '-' || substr(dt, 6, 2) AS STRING) AS `month`
FROM `harness`.`twmask_partitioned_rows`;
