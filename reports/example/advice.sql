CREATE TABLE `harness`.`twmask_partitioned_rows` (`code` STRING, `name` STRING, `address` STRING, `tel` STRING, `adult` INT, `child` INT, `dt` STRING)
PARTITIONED BY (`day` STRING)
STORED AS PARQUET
TBLPROPERTIES ('parquet.compression'='SNAPPY', 'immutable'='true');
-- The rest fills harness.twmask_partitioned with the original's rows and columns. Query that name.
-- The INSERT fails, and writes nothing, if its table or that table's folder has rows.
-- To that end, the table is immutable until the INSERT is done.
SET tez.grouping.split-count=4;
SET hive.optimize.sort.dynamic.partition.threshold=-1;
ALTER TABLE `harness`.`twmask_partitioned_rows` SET TBLPROPERTIES ('immutable'='true');
INSERT INTO TABLE `harness`.`twmask_partitioned_rows`
SELECT `code`, `name`, `address`, `tel`, `adult`, `child`, `dt`, `day` FROM `harness`.`twmask__text`
CROSS JOIN (SELECT count(*) AS `_rows` FROM (SELECT `code`, `name`, `address`, `tel`, `adult`, `child`, `dt`, `day` FROM `harness`.`twmask_partitioned_rows` LIMIT 1) `_first`) `_target`
WHERE assert_true(`_rows` = 0) IS NULL;
ALTER TABLE `harness`.`twmask_partitioned_rows` UNSET TBLPROPERTIES IF EXISTS ('immutable');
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
ANALYZE TABLE `harness`.`twmask_partitioned_rows` PARTITION (`day`) COMPUTE STATISTICS FOR COLUMNS `code`, `name`, `address`, `tel`, `adult`, `child`, `dt`;
