package dev.sluice.iot.alarm;

/** A watch with the condition that it was kept under, since it means nothing under another. */
record StoredWatch(Condition condition, Watch watch) {}
