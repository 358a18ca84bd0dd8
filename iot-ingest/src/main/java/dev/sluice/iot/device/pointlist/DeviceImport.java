package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.input.RowChoices;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.device.inventory.Inventory;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import io.swagger.v3.oas.annotations.Parameter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.util.StringUtils;

/** Registers or changes a device for each row of a table: all of them, or none. */
@Service
@ConditionalOnRole(Role.API)
class DeviceImport {

    record Options(
            @Parameter(description = "For rows that name none") @Nullable
            String template,

            @Parameter(description = "For rows that name none; the default is the template's") @Nullable
            String protocol,

            @Parameter(description = "For rows that name none") @Nullable
            String site,

            @Parameter(description = "Columns to leave out, such as Remarks") @Nullable
            List<String> ignore,

            @Parameter(description = "Such as windows-1252; the default is UTF-8") @Nullable
            String charset,

            @Parameter(description = "The sheet of a workbook; the default is the first") @Nullable
            String sheet,

            @Parameter(description = RowChoices.HIDDEN_ROWS) RowChoices.@Nullable Choice hiddenRows,
            @Parameter(description = RowChoices.TOTALS_ROW) RowChoices.@Nullable Choice totalsRow,

            @Parameter(description = "Checks the table and shows the result, but stores nothing") @Nullable
            Boolean dryRun) {}

    record ImportedDevice(String name, boolean created, boolean changed, List<SettingChanges.SettingChange> changes) {}

    record DevicesImported(List<ImportedDevice> devices, List<String> warnings, boolean dryRun) {}

    private static final int MOST_ROWS = 5000;
    private static final String IGNORED = "-";
    private static final Map<String, String> ALIASES = Map.of(
            "device",
            "name",
            "devicename",
            "name",
            "unitid",
            "unitId",
            "slave",
            "unitId",
            "slaveid",
            "unitId",
            "ip",
            "host",
            "ipaddress",
            "host",
            "deviceinstance",
            "deviceInstance",
            "pollinterval",
            "pollInterval");

    private final Inventory inventory;
    private final DeviceStore devices;
    private final TemplateStore templates;
    private final Drivers drivers;
    private final ListKeeper keeper;

    DeviceImport(
            Inventory inventory, DeviceStore devices, TemplateStore templates, Drivers drivers, ListKeeper keeper) {
        this.inventory = inventory;
        this.devices = devices;
        this.templates = templates;
        this.drivers = drivers;
        this.keeper = keeper;
    }

    DevicesImported run(Caller caller, Upload upload, Options options) throws IOException {
        Sheet sheet = Sheet.read(
                upload,
                options.charset(),
                options.sheet(),
                new RowChoices(options.hiddenRows(), options.totalsRow()),
                DeviceImport::isHeader);
        List<String> columns = columnsOf(sheet, requireNonNullElse(options.ignore(), List.of()));
        if (sheet.rows().size() > MOST_ROWS) {
            throw Problem.tooLarge("A table has at most " + MOST_ROWS + " devices. Split the file.");
        }
        var report = new Report();
        sheet.faults()
                .forEach(fault -> report.error(requireNonNullElse(fault.line(), 1L), fault.field(), fault.message()));
        boolean dryRun = Boolean.TRUE.equals(options.dryRun());
        return keeper.change(caller, dryRun, () -> {
            var lineOfName = new HashMap<String, Long>();
            var saved = new ArrayList<Inventory.Saved>();
            var imported = new ArrayList<ImportedDevice>();
            for (Sheet.Row row : sheet.rows()) {
                report.noteProblemsOf(row.line(), () -> {
                    Map<String, String> settings = settingsOf(caller, row, columns, options);
                    String name = Names.check("name", settings.remove("name"));
                    Long first = lineOfName.putIfAbsent(name, row.line());
                    if (first != null) {
                        throw Problem.invalid("name", Problem.quote(name) + " is also the name on line " + first + ".");
                    }
                    Optional<DeviceDefinition> before =
                            devices.find(caller.tenant(), name).map(Device::definition);
                    var whole = new HashMap<String, Object>();
                    before.ifPresent(old -> whole.putAll(SettingChanges.kept(old, columns, settings.get("protocol"))));
                    whole.putAll(settings);
                    Inventory.Saved one = inventory.save(caller, name, whole);
                    DeviceDefinition after = one.device().definition();
                    before.ifPresent(old -> refuseOtherSite(name, old, after, settings.containsKey("site")));
                    saved.add(one);
                    imported.add(new ImportedDevice(
                            name,
                            one.created(),
                            one.changed(),
                            before.map(old -> SettingChanges.between(old, after))
                                    .orElse(List.of())));
                });
            }
            report.throwIfInvalid();
            devices.checkCount(caller.tenant());
            warnOfTwins(saved, report);
            return new DevicesImported(imported, report.warnings(), dryRun);
        });
    }

    private static boolean isHeader(List<String> cells) {
        return cells.stream().map(DeviceImport::fieldOf).anyMatch("name"::equals);
    }

    private static List<String> columnsOf(Sheet sheet, List<String> ignored) {
        Set<String> ignoredKeys = Vocabulary.keys(ignored);
        List<String> columns = sheet.header().stream()
                .map(cell -> ignoredKeys.contains(Fields.key(cell)) ? IGNORED : fieldOf(cell))
                .toList();
        if (!columns.contains("name")) {
            throw Problem.invalid(sheet.headerLine(), "name", "no column holds the devices' names. Call one name.");
        }
        for (String column : columns) {
            if (!column.isEmpty() && !column.equals(IGNORED) && Collections.frequency(columns, column) > 1) {
                throw Problem.invalid(sheet.headerLine(), column, "is the meaning of two columns. Remove one.");
            }
        }
        return columns;
    }

    /** "Unit ID" and unit_id are both unitId. */
    private static String fieldOf(String header) {
        String[] tag = header.split(":", 2);
        if (tag.length == 2 && DeviceTags.ofSetting(Fields.key(tag[0]) + ":").isPresent()) {
            return Fields.key(tag[0]) + ":" + tag[1].strip();
        }
        String camel = Stream.of(header.split("[^\\p{L}\\p{N}]+|(?<=\\p{Ll})(?=\\p{Lu})", 0))
                .map(word -> StringUtils.capitalize(word.toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining());
        return ALIASES.getOrDefault(Fields.key(header), StringUtils.uncapitalize(camel));
    }

    private Map<String, String> settingsOf(Caller caller, Sheet.Row row, List<String> columns, Options options) {
        var settings = new HashMap<String, String>();
        Optional.ofNullable(options.template()).ifPresent(value -> settings.put(DeviceDefinition.TEMPLATE, value));
        Optional.ofNullable(options.protocol()).ifPresent(value -> settings.put("protocol", value));
        Optional.ofNullable(options.site()).ifPresent(value -> settings.put("site", value));
        for (int i = 0; i < columns.size(); i++) {
            String cell = row.cell(i).replace('\u00a0', ' ').strip();
            if (!cell.isEmpty() && !columns.get(i).equals(IGNORED)) {
                settings.put(columns.get(i).isEmpty() ? "column " + (i + 1) : columns.get(i), cell);
            }
        }
        String template = settings.get(DeviceDefinition.TEMPLATE);
        if (template != null && !settings.containsKey("protocol")) {
            settings.put(
                    "protocol",
                    templates
                            .find(caller.tenant(), Names.check("template", template))
                            .orElseThrow(() -> Problem.invalid(
                                    "template", "there is no device template " + Problem.quote(template) + "."))
                            .protocol());
        }
        return settings;
    }

    /** Two buildings may both have a "flat 1", so a row that names no site and another address may mean the other's. */
    private static void refuseOtherSite(String name, DeviceDefinition old, DeviceDefinition next, boolean siteGiven) {
        boolean inDoubt = !siteGiven
                && !old.site().equals(DeviceDefinition.DEFAULT_SITE)
                && !Objects.equals(old.link(), next.link());
        if (old.polled() && (inDoubt || !old.site().equals(next.site()))) {
            throw Problem.invalid(
                    "name",
                    "%s is a device of the site %s. Give that site, or another name."
                            .formatted(Problem.quote(name), Problem.quote(old.site())));
        }
    }

    /** A row that was copied and not finished would have two flats read one meter. */
    private void warnOfTwins(List<Inventory.Saved> saved, Report report) {
        var seen = new HashMap<List<String>, String>();
        for (Inventory.Saved one : saved) {
            DeviceDefinition device = one.device().definition();
            String number = drivers.identityOf(one.device());
            String twin = number.isEmpty()
                    ? null
                    : seen.putIfAbsent(
                            List.of(device.site(), String.valueOf(device.link()), number),
                            one.device().name());
            if (twin != null) {
                report.warn(Problem.quote(twin) + " and "
                        + Problem.quote(one.device().name())
                        + " have the same address and number, so both read one device.");
            }
        }
    }
}
