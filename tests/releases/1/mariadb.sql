SET foreign_key_checks = 0;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `__diesel_schema_migrations` (
  `version` varchar(50) NOT NULL,
  `run_on` timestamp NOT NULL DEFAULT current_timestamp(),
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `__diesel_schema_migrations` VALUES ('0001','2026-12-25 10:32:15');
INSERT INTO `__diesel_schema_migrations` VALUES ('0002','2026-12-25 10:32:15');
INSERT INTO `__diesel_schema_migrations` VALUES ('0003','2026-12-25 10:32:15');
INSERT INTO `__diesel_schema_migrations` VALUES ('0004','2026-12-25 10:32:15');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts` (
  `account_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `login` varchar(300) NOT NULL,
  `password_hash` varchar(255) DEFAULT NULL,
  `created_at` bigint(20) NOT NULL DEFAULT 0,
  `banned_until` bigint(20) NOT NULL DEFAULT 0,
  `ban_reason` varchar(500) NOT NULL DEFAULT '',
  PRIMARY KEY (`account_id`),
  UNIQUE KEY `login` (`login`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `accounts` VALUES (1,'ann','$argon2id$v=19$m=19456,t=2,p=1$5Y17ynCrA02tKb/m8XpHPQ$YuSaBYGILCYpKGVm4yu98h6cAN5DrM1WkVUJo78iUZk',1798194735885,0,'');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `admin_actions` (
  `action_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `created_at` bigint(20) NOT NULL,
  `source` varchar(64) NOT NULL,
  `action` varchar(32) NOT NULL,
  `arguments` text NOT NULL,
  `succeeded` int(11) NOT NULL,
  `message` text NOT NULL,
  PRIMARY KEY (`action_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `character_inventories` (
  `character_id` bigint(20) NOT NULL,
  `capacity` int(11) NOT NULL,
  `bank_capacity` int(11) NOT NULL DEFAULT 0,
  `money` bigint(20) NOT NULL DEFAULT 0 CHECK (`money` >= 0),
  `revision` bigint(20) NOT NULL,
  `updated_at` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`character_id`),
  CONSTRAINT `character_inventories_ibfk_1` FOREIGN KEY (`character_id`) REFERENCES `characters` (`character_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `character_inventories` VALUES (1,40,200,92,12,1798194735938);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `characters` (
  `character_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `account_id` bigint(20) NOT NULL,
  `name` varchar(80) NOT NULL,
  `name_key` varchar(80) NOT NULL,
  `zone` varchar(64) NOT NULL,
  `x` double DEFAULT NULL,
  `y` double DEFAULT NULL,
  `health` bigint(20) NOT NULL,
  `progress` mediumtext DEFAULT NULL,
  `epoch` bigint(20) NOT NULL DEFAULT 0,
  `save_sequence` bigint(20) NOT NULL DEFAULT 0,
  `created_at` bigint(20) NOT NULL DEFAULT 0,
  `resume_hash` varchar(64) DEFAULT NULL,
  `resume_until` bigint(20) NOT NULL DEFAULT 0,
  `muted_until` bigint(20) NOT NULL DEFAULT 0,
  `node` varchar(100) DEFAULT NULL,
  `ticket_hash` varchar(64) DEFAULT NULL,
  `ticket_until` bigint(20) NOT NULL DEFAULT 0,
  `baggage` text DEFAULT NULL,
  PRIMARY KEY (`character_id`),
  UNIQUE KEY `name_key` (`name_key`),
  KEY `characters_by_account` (`account_id`),
  KEY `characters_by_node` (`node`),
  CONSTRAINT `characters_ibfk_1` FOREIGN KEY (`account_id`) REFERENCES `accounts` (`account_id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `characters` VALUES (1,1,'Ann','ann','west',6.5,6.5,110,'{\"experience\":120,\"spells\":[],\"skills\":{},\"deeds\":{},\"achievements\":[],\"quests\":{\"welcome\":{\"step\":1,\"count\":0,\"spawned\":{},\"outline\":[2619107680,4278954349,2243724732]}},\"finished\":[],\"abandoned\":[],\"chats\":1798194736943000,\"state\":{}}',1,15,1798194735890,'018a76ab08b7e80a5b7edf0a2257b25b7464e6d2882330fc2dfb93f8339661e1',0,0,NULL,NULL,0,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `counters` (
  `name` varchar(32) NOT NULL,
  `value` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `counters` VALUES ('next_item_id',4097);
INSERT INTO `counters` VALUES ('pruned_entries',0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `ground_spots` (
  `item_instance_id` bigint(20) NOT NULL,
  `zone` varchar(64) NOT NULL,
  `x` double NOT NULL,
  `y` double NOT NULL,
  `owner_id` bigint(20) NOT NULL,
  `public_at` bigint(20) NOT NULL,
  `expires_at` bigint(20) NOT NULL,
  PRIMARY KEY (`item_instance_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `ground_spots` VALUES (8,'west',6.5,6.5,1,1798194765938,1798195335938);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `inventory_operations` (
  `operation_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `character_id` bigint(20) NOT NULL,
  `client_request_id` varbinary(16) NOT NULL,
  `operation_type` int(11) NOT NULL,
  `reason_code` varchar(32) NOT NULL,
  `item_instance_id` bigint(20) DEFAULT NULL,
  `quantity_delta` bigint(20) NOT NULL DEFAULT 0,
  `detail` int(11) NOT NULL DEFAULT 0,
  `fingerprint` bigint(20) NOT NULL DEFAULT 0,
  `created_at` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`operation_id`),
  UNIQUE KEY `client_request_id` (`client_request_id`,`character_id`)
) ENGINE=InnoDB AUTO_INCREMENT=12 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `inventory_operations` VALUES (1,1,0x4500CA39B1AED95864EE1F07F2289DE0,0,'quest',NULL,0,0,-4141638042331471210,1798194735898);
INSERT INTO `inventory_operations` VALUES (2,1,0x01010101010101010101010101010101,594,'move',4,0,0,7239718451358872091,1798194735902);
INSERT INTO `inventory_operations` VALUES (3,1,0x03030303030303030303030303030303,596,'use',1,-1,0,7963621100578462918,1798194735910);
INSERT INTO `inventory_operations` VALUES (4,1,0x04040404040404040404040404040404,1073,'upgrade',3,0,1,6439573648867810318,1798194735912);
INSERT INTO `inventory_operations` VALUES (5,1,0x05050505050505050505050505050505,599,'equip',3,0,1,-1494807094141263678,1798194735915);
INSERT INTO `inventory_operations` VALUES (6,1,0x06060606060606060606060606060606,594,'move',5,0,0,705258284434350772,1798194735918);
INSERT INTO `inventory_operations` VALUES (7,1,0x07070707070707070707070707070707,1058,'buy',6,1,0,239417699499623063,1798194735921);
INSERT INTO `inventory_operations` VALUES (8,1,0x08080808080808080808080808080808,1072,'craft',7,1,0,-7319369228495617790,1798194735924);
INSERT INTO `inventory_operations` VALUES (9,1,0x09090909090909090909090909090909,1059,'sell',2,-1,0,3572606439115821852,1798194735929);
INSERT INTO `inventory_operations` VALUES (10,1,0x0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A,601,'destroy',1,-1,0,9061266320296287939,1798194735933);
INSERT INTO `inventory_operations` VALUES (11,1,0x0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B,1044,'drop',8,-1,0,-1033093969957666893,1798194735938);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `item_instances` (
  `item_instance_id` bigint(20) NOT NULL,
  `character_id` bigint(20) DEFAULT NULL,
  `template_id` int(11) NOT NULL,
  `container_type` int(11) NOT NULL,
  `slot_index` int(11) NOT NULL,
  `quantity` int(11) NOT NULL CHECK (`quantity` > 0),
  `durability` int(11) NOT NULL DEFAULT 0,
  `bind_flags` int(11) NOT NULL DEFAULT 0,
  `upgrade_level` int(11) NOT NULL DEFAULT 0,
  `stats` text DEFAULT NULL,
  `seal` bigint(20) NOT NULL DEFAULT 0,
  `version` bigint(20) NOT NULL DEFAULT 0,
  `created_at` bigint(20) NOT NULL DEFAULT 0,
  `updated_at` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`item_instance_id`),
  UNIQUE KEY `character_id` (`character_id`,`container_type`,`slot_index`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `item_instances` VALUES (1,1,1,1,0,1,0,0,0,NULL,1917448396997074620,6,1798194735890,1798194735938);
INSERT INTO `item_instances` VALUES (3,1,3,2,1,1,40,0,1,'{\"attack\":5}',-3664588246627578351,3,1798194735890,1798194735915);
INSERT INTO `item_instances` VALUES (4,1,1,1,20,4,0,0,0,NULL,2156972791738212336,1,1798194735902,1798194735902);
INSERT INTO `item_instances` VALUES (5,1,1,3,20,2,0,0,0,NULL,-1275073293320950874,1,1798194735918,1798194735918);
INSERT INTO `item_instances` VALUES (6,1,6,1,2,1,0,1,0,NULL,4289186024711666617,1,1798194735921,1798194735921);
INSERT INTO `item_instances` VALUES (7,1,3,1,3,1,40,0,0,'{\"attack\":3}',-2366338797887225328,1,1798194735924,1798194735924);
INSERT INTO `item_instances` VALUES (8,NULL,1,4,0,1,0,0,0,NULL,6209120917977639297,1,1798194735938,1798194735938);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `item_templates` (
  `template_id` int(11) NOT NULL,
  `name` varchar(100) NOT NULL,
  `max_stack` int(11) NOT NULL CHECK (`max_stack` > 0),
  `usable` int(11) NOT NULL,
  `effect_type` int(11) NOT NULL,
  `effect_value` int(11) NOT NULL,
  PRIMARY KEY (`template_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `item_templates` VALUES (1,'Potion',12,1,1,30);
INSERT INTO `item_templates` VALUES (2,'Ore',50,0,0,0);
INSERT INTO `item_templates` VALUES (3,'Sword',1,0,0,0);
INSERT INTO `item_templates` VALUES (4,'Greatsword',1,0,0,0);
INSERT INTO `item_templates` VALUES (5,'Shield',1,0,0,0);
INSERT INTO `item_templates` VALUES (6,'Ring',1,0,0,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `ledger` (
  `entry_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` int(11) NOT NULL,
  `character_id` bigint(20) NOT NULL,
  `item_instance_id` bigint(20) NOT NULL,
  `template_id` int(11) NOT NULL,
  `delta` bigint(20) NOT NULL,
  `reason` varchar(32) NOT NULL,
  `client_request_id` varbinary(16) DEFAULT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`entry_id`)
) ENGINE=InnoDB AUTO_INCREMENT=21 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `ledger` VALUES (1,1,1,1,1,10,'character_created',NULL,1798194735890);
INSERT INTO `ledger` VALUES (2,1,1,2,2,5,'character_created',NULL,1798194735890);
INSERT INTO `ledger` VALUES (3,1,1,3,3,1,'character_created',NULL,1798194735890);
INSERT INTO `ledger` VALUES (4,1,1,0,0,100,'character_created',NULL,1798194735890);
INSERT INTO `ledger` VALUES (5,3,1,1,1,-4,'move',0x01010101010101010101010101010101,1798194735902);
INSERT INTO `ledger` VALUES (6,3,1,4,1,4,'move',0x01010101010101010101010101010101,1798194735902);
INSERT INTO `ledger` VALUES (7,2,1,1,1,-1,'use',0x03030303030303030303030303030303,1798194735910);
INSERT INTO `ledger` VALUES (8,2,1,0,0,-5,'upgrade',0x04040404040404040404040404040404,1798194735912);
INSERT INTO `ledger` VALUES (9,3,1,1,1,-2,'move',0x06060606060606060606060606060606,1798194735918);
INSERT INTO `ledger` VALUES (10,3,1,5,1,2,'move',0x06060606060606060606060606060606,1798194735918);
INSERT INTO `ledger` VALUES (11,2,1,0,0,-1,'buy',0x07070707070707070707070707070707,1798194735921);
INSERT INTO `ledger` VALUES (12,1,1,6,6,1,'buy',0x07070707070707070707070707070707,1798194735921);
INSERT INTO `ledger` VALUES (13,2,1,2,2,-4,'craft',0x08080808080808080808080808080808,1798194735924);
INSERT INTO `ledger` VALUES (14,2,1,0,0,-3,'craft',0x08080808080808080808080808080808,1798194735924);
INSERT INTO `ledger` VALUES (15,1,1,7,3,1,'craft',0x08080808080808080808080808080808,1798194735924);
INSERT INTO `ledger` VALUES (16,2,1,2,2,-1,'sell',0x09090909090909090909090909090909,1798194735929);
INSERT INTO `ledger` VALUES (17,1,1,0,0,1,'sell',0x09090909090909090909090909090909,1798194735929);
INSERT INTO `ledger` VALUES (18,2,1,1,1,-1,'destroy',0x0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A,1798194735933);
INSERT INTO `ledger` VALUES (19,3,1,1,1,-1,'drop',0x0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B,1798194735938);
INSERT INTO `ledger` VALUES (20,3,0,8,1,1,'drop',0x0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B,1798194735938);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `ledger_balances` (
  `character_id` bigint(20) NOT NULL,
  `item_instance_id` bigint(20) NOT NULL,
  `template_id` int(11) NOT NULL,
  `quantity` bigint(20) NOT NULL,
  PRIMARY KEY (`item_instance_id`,`character_id`,`template_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `secrets` (
  `name` varchar(32) NOT NULL,
  `value` text NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `secrets` VALUES ('resume_salt','c8162756ea7e957c18c7499f4b3b1a6b20cbd5029afdd07d250682fa086cb845');
