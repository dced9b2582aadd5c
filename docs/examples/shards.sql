-- Two databases of shards, in the form that `mysqldump --no-data --compact` gives.

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop_1` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;

USE `shop_1`;
CREATE TABLE `customers` (
  `uid` char(36) NOT NULL,
  `name` varchar(64) NOT NULL,
  PRIMARY KEY (`uid`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
CREATE TABLE `orders_1` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `customer_uid` char(36) NOT NULL,
  `total` decimal(10,2) NOT NULL,
  `is_paid` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4828 DEFAULT CHARSET=utf8mb4;
CREATE TABLE `orders_2` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `customer_uid` char(36) NOT NULL,
  `total` decimal(10,2) NOT NULL,
  `is_paid` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4925 DEFAULT CHARSET=utf8mb4;

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop_2` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;

USE `shop_2`;
CREATE TABLE `customers` (
  `uid` char(36) NOT NULL,
  `name` varchar(64) NOT NULL,
  PRIMARY KEY (`uid`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
CREATE TABLE `orders_1` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `customer_uid` char(36) NOT NULL,
  `total` decimal(10,2) NOT NULL,
  `is_paid` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5559 DEFAULT CHARSET=utf8mb4;
CREATE TABLE `orders_2` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `customer_uid` char(36) NOT NULL,
  `total` decimal(12,2) NOT NULL,
  `is_paid` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5656 DEFAULT CHARSET=utf8mb4;
