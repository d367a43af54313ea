SET foreign_key_checks = 0;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `__diesel_schema_migrations` (
  `version` varchar(50) NOT NULL,
  `run_on` timestamp NOT NULL DEFAULT current_timestamp(),
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `__diesel_schema_migrations` VALUES ('0001','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0002','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0003','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0004','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0005','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0006','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0007','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0008','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0009','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0010','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0011','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0012','2026-12-31 10:43:45');
INSERT INTO `__diesel_schema_migrations` VALUES ('0013','2026-12-31 10:43:45');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `absent_nodes` (
  `node` varchar(100) NOT NULL,
  `stage` int(11) NOT NULL,
  `noted_at` bigint(20) NOT NULL,
  PRIMARY KEY (`node`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts` (
  `account_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `login` varchar(300) NOT NULL,
  `password_hash` varchar(255) DEFAULT NULL,
  `created_at` bigint(20) NOT NULL DEFAULT 0,
  `banned_until` bigint(20) NOT NULL DEFAULT 0,
  `ban_reason` varchar(500) NOT NULL DEFAULT '',
  `muted_until` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`account_id`),
  UNIQUE KEY `login` (`login`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `accounts` VALUES (1,'ann','$argon2id$v=19$m=19456,t=2,p=1$S83irrFTzYd8X7FcI6OeAQ$aJG+wA8+3uWM0eUatGOIqW1xF/tAHAmGJ6DRrLn5TfQ',1798713826042,0,'',0);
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
  `staff` varchar(64) NOT NULL DEFAULT 'admin',
  `account_id` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`action_id`),
  KEY `admin_actions_by_account` (`account_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `backend_events` (
  `event_id` bigint(20) NOT NULL,
  `character_id` bigint(20) NOT NULL,
  `kind` varchar(64) NOT NULL,
  `data` mediumtext NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `attempts` int(11) NOT NULL,
  `due_at` bigint(20) NOT NULL,
  PRIMARY KEY (`event_id`),
  KEY `backend_events_by_due` (`due_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `character_creations` (
  `account_id` bigint(20) NOT NULL,
  `since` bigint(20) NOT NULL,
  `created` bigint(20) NOT NULL,
  PRIMARY KEY (`account_id`),
  CONSTRAINT `character_creations_ibfk_1` FOREIGN KEY (`account_id`) REFERENCES `accounts` (`account_id`) ON DELETE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `character_creations` VALUES (1,1798713826060,1);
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
INSERT INTO `character_inventories` VALUES (1,40,200,90,16,1798713826435);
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
  `z` double DEFAULT NULL,
  PRIMARY KEY (`character_id`),
  UNIQUE KEY `name_key` (`name_key`),
  KEY `characters_by_account` (`account_id`),
  KEY `characters_by_node` (`node`),
  CONSTRAINT `characters_ibfk_1` FOREIGN KEY (`account_id`) REFERENCES `accounts` (`account_id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `characters` VALUES (1,1,'Ann','ann','west',6.5,6.5,110,'{\"experience\":120,\"spells\":[],\"skills\":{},\"deeds\":{},\"achievements\":[],\"quests\":{\"welcome\":{\"step\":1,\"count\":0,\"spawned\":{},\"outline\":[2619107680,4278954349,2243724732],\"choices\":[],\"deadline_ms\":null,\"escort\":null,\"settled\":1,\"redoing\":0}},\"finished\":[],\"abandoned\":[],\"chats\":1798713827329000,\"stats\":{},\"state\":{\"class\":\"miser\"},\"history\":{},\"dropped\":{},\"done_early\":{},\"destroyed\":{},\"lingering\":null,\"pet\":null,\"faction\":null,\"language\":\"\",\"instances\":[]}',1,20,1798713826060,'285de90e6cf87d78f8f835f676cfc7af40d6ccbf22d97ca5c19892e141ced52e',0,0,NULL,NULL,0,NULL,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `counters` (
  `name` varchar(32) NOT NULL,
  `value` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `counters` VALUES ('heartbeat',1);
INSERT INTO `counters` VALUES ('last_aged_request',0);
INSERT INTO `counters` VALUES ('last_summed_entry',0);
INSERT INTO `counters` VALUES ('look_edition',180001);
INSERT INTO `counters` VALUES ('next_item_id',4097);
INSERT INTO `counters` VALUES ('next_old_grant',0);
INSERT INTO `counters` VALUES ('pruned_entries',0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `daily_flows` (
  `day` int(11) NOT NULL,
  `template_id` int(11) NOT NULL,
  `reason` varchar(32) NOT NULL,
  `made` double NOT NULL,
  `destroyed` double NOT NULL,
  PRIMARY KEY (`day`,`template_id`,`reason`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `former_names` (
  `former_name_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `account_id` bigint(20) NOT NULL,
  `character_id` bigint(20) NOT NULL,
  `name` varchar(80) NOT NULL,
  `ended_at` bigint(20) NOT NULL,
  PRIMARY KEY (`former_name_id`),
  KEY `former_names_by_account` (`account_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `grant_claims` (
  `claim` varchar(32) NOT NULL,
  `character_id` bigint(20) NOT NULL,
  PRIMARY KEY (`claim`,`character_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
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
  `account_id` bigint(20) NOT NULL DEFAULT 0,
  `z` double NOT NULL DEFAULT 0,
  PRIMARY KEY (`item_instance_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `ground_spots` VALUES (8,'west',6.5,6.5,1,1798713856316,1798714426316,1,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `holders` (
  `holder_id` bigint(20) NOT NULL,
  `kind` int(11) NOT NULL,
  `money` bigint(20) NOT NULL CHECK (`money` >= 0),
  `terms` mediumtext NOT NULL,
  `owner_id` bigint(20) DEFAULT NULL,
  `other_id` bigint(20) DEFAULT NULL,
  `template_id` int(11) DEFAULT NULL,
  `sort_key` double NOT NULL,
  `due_at` bigint(20) DEFAULT NULL,
  `name` varchar(220) DEFAULT NULL,
  `written_at` bigint(20) NOT NULL,
  PRIMARY KEY (`holder_id`),
  UNIQUE KEY `name` (`name`,`kind`),
  KEY `holders_by_owner` (`owner_id`,`kind`,`holder_id`),
  KEY `holders_by_other` (`other_id`,`kind`,`holder_id`),
  KEY `holders_by_price` (`kind`,`sort_key`,`holder_id`),
  KEY `holders_by_template` (`template_id`,`kind`,`sort_key`,`holder_id`),
  KEY `holders_by_due` (`due_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `holders` VALUES (9,5,0,'{\"chest\":\"hoard\"}',NULL,NULL,NULL,0,NULL,'hoard',1798713826332);
INSERT INTO `holders` VALUES (11,1,2,'{\"letter\":{\"arrives_ms\":1798713826360,\"expires_ms\":null,\"from\":null,\"is_announced\":true,\"occasion\":1,\"price\":0,\"sent_ms\":1798713826360,\"signature\":\"\",\"subject\":\"Interest\",\"text\":\"\",\"to\":1}}',1,NULL,NULL,0,NULL,NULL,1798713826392);
INSERT INTO `holders` VALUES (13,4,0,'{\"guild\":{\"admission\":1,\"day\":0,\"former\":[],\"log\":[],\"members\":[{\"id\":1,\"joined_ms\":1798713826375,\"rank\":0}],\"message\":\"\",\"name\":\"Misers\",\"ranks\":[{\"daily_money\":0,\"daily_units\":0,\"may_deposit\":true,\"may_invite\":true,\"may_promote\":true,\"may_remove\":true,\"may_set_message\":true,\"may_withdraw\":true,\"name\":\"Leader\"},{\"daily_money\":0,\"daily_units\":0,\"may_deposit\":true,\"may_invite\":true,\"may_promote\":true,\"may_remove\":true,\"may_set_message\":true,\"may_withdraw\":true,\"name\":\"Officer\"},{\"daily_money\":0,\"daily_units\":0,\"may_deposit\":true,\"may_invite\":false,\"may_promote\":false,\"may_remove\":false,\"may_set_message\":false,\"may_withdraw\":true,\"name\":\"Member\"}],\"withdrawn\":[]}}',NULL,NULL,NULL,0,NULL,'0db646cd0198473f',1798713826375);
INSERT INTO `holders` VALUES (14,2,0,'{\"listing\":{\"auction\":null,\"expires_ms\":2114073826411,\"price\":9,\"quantity\":1,\"seller\":1,\"tax_percent\":0.0,\"template\":1}}',1,NULL,1,9,2114073826411,NULL,1798713826411);
INSERT INTO `holders` VALUES (16,3,2,'{\"order\":{\"buyer\":1,\"expires_ms\":2114073826435,\"quantity\":1,\"tax_percent\":0.0,\"template\":2,\"unit_price\":2}}',1,NULL,2,-2,2114073826435,NULL,1798713826435);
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
) ENGINE=InnoDB AUTO_INCREMENT=16 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `inventory_operations` VALUES (1,1,0x4500CA39B1AED95864EE1F07F2289D,0,'quest',NULL,0,0,-4141638042331471210,1798713826111);
INSERT INTO `inventory_operations` VALUES (2,1,0x01010101010101010101010101010101,594,'move',4,0,0,7239718451358872091,1798713826148);
INSERT INTO `inventory_operations` VALUES (3,1,0x03030303030303030303030303030303,596,'use',1,-1,0,7963621100578462918,1798713826184);
INSERT INTO `inventory_operations` VALUES (4,1,0x04040404040404040404040404040404,1073,'upgrade',3,0,1,6439573648867810318,1798713826204);
INSERT INTO `inventory_operations` VALUES (5,1,0x05050505050505050505050505050505,599,'equip',3,0,1,-1494807094141263678,1798713826224);
INSERT INTO `inventory_operations` VALUES (6,1,0x06060606060606060606060606060606,594,'move',5,0,0,705258284434350772,1798713826242);
INSERT INTO `inventory_operations` VALUES (7,1,0x07070707070707070707070707070707,1058,'buy',6,1,0,239417699499623063,1798713826259);
INSERT INTO `inventory_operations` VALUES (8,1,0x08080808080808080808080808080808,1072,'craft',7,1,0,-7319369228495617790,1798713826274);
INSERT INTO `inventory_operations` VALUES (9,1,0x09090909090909090909090909090909,1059,'sell',2,-1,0,3572606439115821852,1798713826286);
INSERT INTO `inventory_operations` VALUES (10,1,0x0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A,601,'destroy',1,-1,0,9061266320296287939,1798713826302);
INSERT INTO `inventory_operations` VALUES (11,1,0x0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B,1044,'drop',8,-1,0,-1033093969957666893,1798713826316);
INSERT INTO `inventory_operations` VALUES (12,1,0x4975BEC8B8DB2BFC28C0E7D970DC3C,0,'hoard',10,1,0,-4141638042331471210,1798713826332);
INSERT INTO `inventory_operations` VALUES (13,1,0x0D0D0D0D0D0D0D0D0D0D0D0D0D0D0D0D,2561,'guild_create',13,0,-1,8017400708349590746,1798713826375);
INSERT INTO `inventory_operations` VALUES (14,1,0x0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F,2305,'market_sell',14,0,-1,4982083662435039841,1798713826411);
INSERT INTO `inventory_operations` VALUES (15,1,0x10101010101010101010101010101010,2311,'market_order',16,0,-1,2231739899913401979,1798713826435);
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
  `item_text` text DEFAULT NULL,
  PRIMARY KEY (`item_instance_id`),
  UNIQUE KEY `character_id` (`character_id`,`container_type`,`slot_index`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `item_instances` VALUES (1,-10,1,6,0,1,0,0,0,NULL,255267858383222070,7,1798713826060,1798713826332,NULL);
INSERT INTO `item_instances` VALUES (3,1,3,2,1,1,40,0,1,'{\"attack\":5}',-3664588246627578351,3,1798713826060,1798713826224,NULL);
INSERT INTO `item_instances` VALUES (4,1,1,1,20,3,0,0,0,NULL,-6055915188809092473,2,1798713826148,1798713826411,NULL);
INSERT INTO `item_instances` VALUES (5,1,1,3,20,2,0,0,0,NULL,-1275073293320950874,1,1798713826242,1798713826242,NULL);
INSERT INTO `item_instances` VALUES (6,1,6,1,2,1,0,1,0,NULL,4289186024711666617,1,1798713826259,1798713826259,NULL);
INSERT INTO `item_instances` VALUES (7,1,3,1,3,1,40,0,0,'{\"attack\":3}',-2366338797887225328,1,1798713826274,1798713826274,NULL);
INSERT INTO `item_instances` VALUES (8,NULL,1,4,0,1,0,0,0,NULL,6209120917977639297,1,1798713826316,1798713826316,NULL);
INSERT INTO `item_instances` VALUES (10,1,5,1,0,1,60,0,0,NULL,3092853002955185515,1,1798713826332,1798713826332,'{\"maker\":\"Ann\"}');
INSERT INTO `item_instances` VALUES (12,-12,2,6,0,3,0,0,0,NULL,8138297946463990257,1,1798713826360,1798713826360,NULL);
INSERT INTO `item_instances` VALUES (15,-15,1,6,0,1,0,0,0,NULL,-8669503665113280984,1,1798713826411,1798713826411,NULL);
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
  `counterpart` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`entry_id`),
  KEY `ledger_by_holder` (`character_id`),
  KEY `ledger_by_item` (`item_instance_id`)
) ENGINE=InnoDB AUTO_INCREMENT=30 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `ledger` VALUES (1,1,1,1,1,10,'character_created',NULL,1798713826060,NULL);
INSERT INTO `ledger` VALUES (2,1,1,2,2,5,'character_created',NULL,1798713826060,NULL);
INSERT INTO `ledger` VALUES (3,1,1,3,3,1,'character_created',NULL,1798713826060,NULL);
INSERT INTO `ledger` VALUES (4,1,1,0,0,100,'character_created',NULL,1798713826060,NULL);
INSERT INTO `ledger` VALUES (5,3,1,1,1,-4,'move',0x01010101010101010101010101010101,1798713826148,NULL);
INSERT INTO `ledger` VALUES (6,3,1,4,1,4,'move',0x01010101010101010101010101010101,1798713826148,NULL);
INSERT INTO `ledger` VALUES (7,2,1,1,1,-1,'use',0x03030303030303030303030303030303,1798713826184,NULL);
INSERT INTO `ledger` VALUES (8,2,1,0,0,-5,'upgrade',0x04040404040404040404040404040404,1798713826204,NULL);
INSERT INTO `ledger` VALUES (9,3,1,1,1,-2,'move',0x06060606060606060606060606060606,1798713826242,NULL);
INSERT INTO `ledger` VALUES (10,3,1,5,1,2,'move',0x06060606060606060606060606060606,1798713826242,NULL);
INSERT INTO `ledger` VALUES (11,2,1,0,0,-1,'buy',0x07070707070707070707070707070707,1798713826259,NULL);
INSERT INTO `ledger` VALUES (12,1,1,6,6,1,'buy',0x07070707070707070707070707070707,1798713826259,NULL);
INSERT INTO `ledger` VALUES (13,2,1,2,2,-4,'craft',0x08080808080808080808080808080808,1798713826274,NULL);
INSERT INTO `ledger` VALUES (14,2,1,0,0,-3,'craft',0x08080808080808080808080808080808,1798713826274,NULL);
INSERT INTO `ledger` VALUES (15,1,1,7,3,1,'craft',0x08080808080808080808080808080808,1798713826274,NULL);
INSERT INTO `ledger` VALUES (16,2,1,2,2,-1,'sell',0x09090909090909090909090909090909,1798713826286,NULL);
INSERT INTO `ledger` VALUES (17,1,1,0,0,1,'sell',0x09090909090909090909090909090909,1798713826286,NULL);
INSERT INTO `ledger` VALUES (18,2,1,1,1,-1,'destroy',0x0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A,1798713826302,NULL);
INSERT INTO `ledger` VALUES (19,3,1,1,1,-1,'drop',0x0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B,1798713826316,0);
INSERT INTO `ledger` VALUES (20,3,0,8,1,1,'drop',0x0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B0B,1798713826316,1);
INSERT INTO `ledger` VALUES (21,1,1,10,5,1,'hoard',0x4975BEC8B8DB2BFC28C0E7D970DC3CED,1798713826332,NULL);
INSERT INTO `ledger` VALUES (22,3,1,1,1,-1,'hoard',0x4975BEC8B8DB2BFC28C0E7D970DC3CED,1798713826332,-10);
INSERT INTO `ledger` VALUES (23,3,-10,1,1,1,'hoard',0x4975BEC8B8DB2BFC28C0E7D970DC3CED,1798713826332,1);
INSERT INTO `ledger` VALUES (24,1,-12,0,0,2,'interest',NULL,1798713826360,NULL);
INSERT INTO `ledger` VALUES (25,1,-12,12,2,3,'interest',NULL,1798713826360,NULL);
INSERT INTO `ledger` VALUES (26,3,1,4,1,-1,'market_sell',0x0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F,1798713826411,-15);
INSERT INTO `ledger` VALUES (27,3,-15,15,1,1,'market_sell',0x0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F0F,1798713826411,1);
INSERT INTO `ledger` VALUES (28,3,1,0,0,-2,'market_order',0x10101010101010101010101010101010,1798713826435,-17);
INSERT INTO `ledger` VALUES (29,3,-17,0,0,2,'market_order',0x10101010101010101010101010101010,1798713826435,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `ledger_balances` (
  `character_id` bigint(20) NOT NULL,
  `item_instance_id` bigint(20) NOT NULL,
  `template_id` int(11) NOT NULL,
  `quantity` bigint(20) NOT NULL,
  PRIMARY KEY (`item_instance_id`,`character_id`,`template_id`),
  KEY `ledger_balances_by_holder` (`character_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `market_prices` (
  `template_id` int(11) NOT NULL,
  `day` int(11) NOT NULL,
  `units` double NOT NULL,
  `money` double NOT NULL,
  `lowest` double NOT NULL,
  `highest` double NOT NULL,
  PRIMARY KEY (`template_id`,`day`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `name_looks` (
  `character_id` bigint(20) NOT NULL,
  `look` bigint(20) NOT NULL,
  `twin` bigint(20) NOT NULL,
  PRIMARY KEY (`character_id`),
  UNIQUE KEY `look` (`look`,`twin`),
  CONSTRAINT `name_looks_ibfk_1` FOREIGN KEY (`character_id`) REFERENCES `characters` (`character_id`) ON DELETE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `name_looks` VALUES (1,5301121648421453870,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `old_requests` (
  `operation_id` bigint(20) NOT NULL,
  `tag` bigint(20) NOT NULL,
  `mark` bigint(20) NOT NULL,
  `item_instance_id` bigint(20) DEFAULT NULL,
  `quantity_delta` bigint(20) DEFAULT NULL,
  `detail` int(11) DEFAULT NULL,
  `hour` int(11) NOT NULL,
  PRIMARY KEY (`operation_id`),
  KEY `old_requests_by_tag` (`tag`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `records` (
  `record_key` varchar(200) NOT NULL,
  `value` longtext NOT NULL,
  `revision` bigint(20) NOT NULL,
  `written_at` bigint(20) NOT NULL,
  PRIMARY KEY (`record_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `records` VALUES ('hoarder','Ann',1,1798713826332);
INSERT INTO `records` VALUES ('once 828408e40d4fe651488b14696b60b613','',1,1798713826360);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `reports` (
  `report_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `created_at` bigint(20) NOT NULL,
  `reporter_account` bigint(20) NOT NULL,
  `reporter_id` bigint(20) NOT NULL,
  `accused_account` bigint(20) NOT NULL,
  `accused_id` bigint(20) NOT NULL,
  `zone` varchar(64) NOT NULL,
  `complaint` text NOT NULL,
  `chat` mediumtext NOT NULL,
  `closed_at` bigint(20) NOT NULL DEFAULT 0,
  `closed_by` varchar(64) DEFAULT NULL,
  `note` text NOT NULL,
  PRIMARY KEY (`report_id`),
  KEY `reports_by_closing` (`closed_at`),
  KEY `reports_by_reporter` (`reporter_account`),
  KEY `reports_by_accused` (`accused_account`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `scores` (
  `character_id` bigint(20) NOT NULL,
  `board` varchar(64) NOT NULL,
  `direction` int(11) NOT NULL,
  `ends_at` bigint(20) NOT NULL,
  `sort_key` double NOT NULL,
  `scored_at` bigint(20) NOT NULL,
  PRIMARY KEY (`character_id`,`board`,`direction`,`ends_at`),
  KEY `scores_in_order` (`ends_at`,`board`,`direction`,`sort_key`,`scored_at`,`character_id`),
  CONSTRAINT `scores_ibfk_1` FOREIGN KEY (`character_id`) REFERENCES `characters` (`character_id`) ON DELETE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `scores` VALUES (1,'Hoarders',-1,0,-3,1798713826332);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `secrets` (
  `name` varchar(32) NOT NULL,
  `value` text NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `secrets` VALUES ('resume_salt','d4c485ba307976bf2e7714058e62aa0eae74483c2bb2e450539023b39a97061e');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `staff_tokens` (
  `name` varchar(64) NOT NULL,
  `role` varchar(16) NOT NULL,
  `token_hash` varchar(64) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `standing_orders` (
  `name` varchar(100) NOT NULL,
  `terms` mediumtext NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `task_results` (
  `task_id` varchar(32) NOT NULL,
  `result` longtext NOT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`task_id`),
  KEY `task_results_by_age` (`created_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `task_results` VALUES ('29497d0fa30385213f83a193f343f81b','1',1798713826060);
INSERT INTO `task_results` VALUES ('c39fe3c5199baddea68b0a0e0ee80803','[1,1798714426088]',1798713826088);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `ties` (
  `character_id` bigint(20) NOT NULL,
  `kind` int(11) NOT NULL,
  `other_id` bigint(20) NOT NULL,
  `is_membership` int(11) DEFAULT NULL,
  PRIMARY KEY (`character_id`,`kind`,`other_id`),
  UNIQUE KEY `character_id` (`character_id`,`is_membership`),
  KEY `ties_by_other` (`other_id`,`kind`,`character_id`),
  CONSTRAINT `ties_ibfk_1` FOREIGN KEY (`character_id`) REFERENCES `characters` (`character_id`) ON DELETE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `ties` VALUES (1,6,-8110001104349840233,NULL);
INSERT INTO `ties` VALUES (1,3,13,1);
