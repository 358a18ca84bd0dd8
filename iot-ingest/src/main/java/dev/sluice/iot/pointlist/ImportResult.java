package dev.sluice.iot.pointlist;

import java.util.List;
import java.util.Map;

/**
 * The list as it now stands, or would after a dry run.
 *
 * @param points each with Sluice's own columns, and wire addresses
 * @param removed the points that left the list; their history is kept
 */
record ImportResult(
        List<Map<String, Object>> points,
        List<String> removed,
        List<String> warnings,
        List<String> ignoredColumns,
        boolean dryRun) {

    /** One device's part of a file that covers many. */
    record OfDevice(String device, boolean created, List<Map<String, Object>> points, List<String> removed) {}

    record OfMany(List<OfDevice> devices, List<String> warnings, List<String> ignoredColumns, boolean dryRun) {}
}
