package dev.sluice.iot.device.pointlist;

import dev.sluice.iot.driver.Fields;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** BACnet Engineering Data Exchange files, which list every object of every device in a project. */
final class Ede implements Dialect {

    /** Object types that have no present value, or one that is not a single value: devices, files, logs and the like. */
    private static final Set<String> NOT_POINTS =
            Set.of("8", "9", "10", "11", "15", "16", "18", "20", "25", "26", "27", "29", "51", "56");

    @Override
    public boolean recognises(Set<String> keys) {
        return keys.containsAll(Set.of("keyname", "objecttype", "objectinstance"));
    }

    @Override
    public Map<String, String> columns(Set<String> keys) {
        return Map.of(
                "keyname",
                "keyName",
                "deviceobjinstance",
                "device",
                "deviceobjectinstance",
                "device",
                "objectname",
                "name",
                "objectinstance",
                "instance",
                "minpresentvalue",
                "min",
                "maxpresentvalue",
                "max",
                "settable",
                "writable",
                "commandable",
                "writable",
                "unitcode",
                "unitCode");
    }

    @Override
    public boolean isComment(String firstCell) {
        return firstCell.startsWith("#");
    }

    @Override
    public void translate(List<ListedRow> rows, Report report) {
        for (Iterator<ListedRow> each = rows.iterator(); each.hasNext(); ) {
            ListedRow row = each.next();
            Fields fields = row.fields();
            String type = fields.text("objectType", "");
            if (NOT_POINTS.contains(type)) {
                report.warn(row.line(), "skipped, as an object of type " + type + " has no value to read.");
                each.remove();
                continue;
            }
            if (!fields.has("name")) {
                fields.set("name", fields.text("keyName"));
            }
            if (fields.has("stateTextReference") && !fields.has("states")) {
                report.warn(
                        "The names of the states are in the EDE set's state texts file. Send it to POST /state-texts after this one.");
            }
        }
    }
}
