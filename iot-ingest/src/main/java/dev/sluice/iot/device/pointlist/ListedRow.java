package dev.sluice.iot.device.pointlist;

import dev.sluice.iot.driver.Fields;

/** A row under Sluice's column names. */
record ListedRow(long line, Fields fields) {}
