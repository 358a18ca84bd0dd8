package dev.sluice.iot.device.pointlist;

import dev.sluice.iot.device.PointDefinition;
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

    static ImportResult of(PointList list, List<PointDefinition> points, List<String> removed, boolean dryRun) {
        return new ImportResult(
                points.stream().map(PointDefinition::columns).toList(),
                removed,
                list.warnings(),
                list.ignoredColumns(),
                dryRun);
    }

    /** One device's part of a file that covers many. */
    record OfDevice(String device, boolean created, List<Map<String, Object>> points, List<String> removed) {}

    record OfMany(List<OfDevice> devices, List<String> warnings, List<String> ignoredColumns, boolean dryRun) {}
}
