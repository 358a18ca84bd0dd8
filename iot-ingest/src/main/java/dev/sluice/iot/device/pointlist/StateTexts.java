package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.input.Table;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.States;
import dev.sluice.iot.driver.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Names the states of points from the state texts file of an EDE set, which its object list refers to by number. */
@Service
@ConditionalOnRole(Role.API)
class StateTexts {

    record StatesNamed(int count, List<String> warnings) {}

    private final DeviceStore devices;
    private final ListKeeper keeper;

    StateTexts(DeviceStore devices, ListKeeper keeper) {
        this.devices = devices;
        this.keeper = keeper;
    }

    StatesNamed apply(Caller caller, Upload upload, @Nullable String charset, Predicate<Device> chosen) {
        Map<Integer, List<String>> texts = read(upload, charset);
        var report = new Report();
        return keeper.change(caller, false, () -> {
            int count = 0;
            for (Device device : devices.ownedBy(caller.tenant())) {
                if (chosen.test(device) && device.definition().template().isEmpty()) {
                    count += apply(caller, device, texts, report);
                }
            }
            return new StatesNamed(count, report.warnings());
        });
    }

    private int apply(Caller caller, Device device, Map<Integer, List<String>> texts, Report report) {
        var list = new ArrayList<>(keeper.listOf(device));
        int named = 0;
        for (int i = 0; i < list.size(); i++) {
            PointDefinition point = list.get(i);
            if (!(point.settings().get("stateTextReference") instanceof Integer reference)) {
                continue;
            }
            // BACnet counts binary states from 0, and all others from 1.
            boolean binary = String.valueOf(point.settings().get("objectType")).startsWith("binary");
            String states = States.counted(binary ? 0 : 1, texts.getOrDefault(reference, List.of()));
            if (states == null) {
                report.warn(
                        Problem.quote(point.name()) + " refers to state text " + reference + ", which the file lacks.");
            } else {
                list.set(i, point.with(point.traits().withStates(states)));
                named++;
            }
        }
        if (named > 0) {
            keeper.replace(caller, device, list);
        }
        return named;
    }

    private static Map<Integer, List<String>> read(Upload upload, @Nullable String charset) {
        Table table = Table.open(
                        upload.reader(charset, UnaryOperator.identity()),
                        Sheet.MAX_ROW_CHARS,
                        cells -> cells.size() > 1
                                && Fields.key(cells.get(0)).matches("(statetext)?reference(number|no|nr)"))
                .orElseThrow(() -> Problem.invalid(
                        1, null, "this is no EDE state texts file, whose header starts with #Reference Number."));
        var texts = new HashMap<Integer, List<String>>();
        table.forEachRow(row -> {
            var cells = new ArrayList<>(row.cells());
            if (row.fault() != null) {
                // Headers name only the first few texts, and the table joins the rest to the last cell.
                Collections.addAll(
                        cells,
                        cells.remove(cells.size() - 1).split(Pattern.quote(String.valueOf(table.separator())), 0));
            }
            String number = cells.get(0).strip();
            RequestMemory.hold(
                    cells.stream().mapToLong(cell -> 60L + cell.length()).sum());
            if (!number.startsWith("#")
                    && (!number.matches("\\d{1,9}")
                            || texts.put(Integer.valueOf(number), cells.subList(1, cells.size())) != null)) {
                throw Problem.invalid(
                        row.line(), null, Problem.quote(number) + " is not a reference number, or is given twice.");
            }
        });
        return texts;
    }
}
