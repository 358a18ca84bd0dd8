package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.modbus.ModbusDriver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.MediaType;

class PointListTest {

    private static final String CLEAN = """
            name,table,address,type,byteOrder,scale,unit
            flow,holding,0,float32,CDAB,0.5,m³/h
            mode,input,7,uint16,,,
            """;

    private final Driver modbus = new ModbusDriver();
    private PointList list;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffNAME;Table;ADDRESS;Type;Byte Order;Scale;Unit\r\nflow;Holding;0;FLOAT32;cdab;0,5;m³/h\r\n\r\n;;;;;;\r\nmode;input;7;UInt16;;;\r\n",
                "Meter map\nRevision,2\n\nname\ttable\taddress\ttype\tbyte_order\tscale\tunit\n flow \tholding\t0x00\tfloat\tCDAB\t.5\tm³/h\nmode\tinput\t7.0\tU16",
                "name,table,address,type,byteOrder,formula,unit\nflow,holding,0,float32,CDAB,x/2,m³/h\nmode,input,7,uint16,,,"
            })
    void aListAsPeopleSaveItEqualsTheCleanOne(String saved) {
        assertThat(parse(saved, "addressing=wire")).isEqualTo(parse(CLEAN, "addressing=wire"));
    }

    @ParameterizedTest
    @CsvSource({
        "wire,holding,0,holding,0",
        "one-based,input,1,input,0",
        "one-based,coil,65536,coil,65535",
        "modicon,,40001,holding,0",
        "modicon,,30010,input,9",
        "modicon,,465536,holding,65535",
        "modicon,,10001,discrete,0",
        "modicon,,00002,coil,1",
        "modicon,,010001,coil,10000"
    })
    void addressesBecomeWireAddresses(String addressing, String table, String address, String wireTable, int wire) {
        String csv = "name,table,address,type\np,%s,%s,bool".formatted(requireNonNullElse(table, ""), address);

        assertThat(parse(csv, "addressing=" + addressing).get(0))
                .containsEntry("table", wireTable)
                .containsEntry("address", wire);
    }

    @Test
    void aLastPointNamedTotalIsAPointWhileASumIsAskedAbout() {
        assertThat(parse(CLEAN + "total,holding,9,uint16,,,", "addressing=wire"))
                .extracting(point -> point.get("name"))
                .containsExactly("flow", "mode", "total");
        assertThatThrownBy(() -> parse(CLEAN + "Total,,2,,,,", "addressing=wire"))
                .hasMessageContaining("totalsRow=skip");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CT ratio", "Ratio (CT)", "meter_factor_kWh", "Wandlerfaktor"})
    void aColumnThatMayScaleTheReadingsMustBeMappedOrIgnored(String column) {
        String csv = "name,table,address,type," + column + "\npower,holding,1,uint16,40";

        assertThat(errors(csv, "addressing=wire")).singleElement().asString().contains(column);
        assertThat(parse(csv, "addressing=wire&map=scale:" + column).get(0).get("scale"))
                .hasToString("40");
        assertThat(parse(csv, "addressing=wire&map=ignore:" + column).get(0)).doesNotContainKey("scale");
    }

    @Test
    void neitherAddressBaseNorWordOrderIsGuessed() {
        assertThat(errors("name,table,address,type\npower,holding,1,float32", ""))
                .satisfiesExactly(
                        error -> assertThat(error)
                                .startsWith("line 2, addressing")
                                .contains("addressing=wire"),
                        error -> assertThat(error)
                                .startsWith("line 2, byteOrder")
                                .contains("byteOrder=ABCD"));
    }

    @Test
    void allErrorsComeAtOnceWithTheirLines() {
        String csv = """
                name,address,type,scale,writable,min,max,length
                a,40000,int16,,,,,
                b,40002,long,,,,,

                c,30001,int16,0,true,,,
                c,40003,int16,"1,000",,5,1,
                d,465536,float32,,,,,
                e,40010,string,2,,,,
                f,40011,int16,,,,,,surplus
                """;

        assertThat(errors(csv, "addressing=modicon&byteOrder=ABCD"))
                .map(error -> error.split(":")[0])
                .containsExactlyInAnyOrder(
                        "line 2, address",
                        "line 3, type",
                        "line 5, writable",
                        "line 5, scale",
                        "line 6, scale",
                        "line 6, min",
                        "line 6, name",
                        "line 7, address",
                        "line 8, length",
                        "line 8, scale",
                        "line 9");
    }

    @Test
    void aColumnThatChangesValuesIsNeverIgnoredUnasked() {
        String vendor = "Signal,Reg,Format,Gain,Remark\nvoltage,32066,U16,10,phase A";
        String query = "addressing=wire&table=holding&map=name:Signal,address:Reg,type:Format";

        assertThat(errors(vendor, query)).singleElement().asString().contains("line 1, Gain", "map=divisor:Gain");
        assertThat(parse(vendor, query + ",divisor:Gain").get(0)).containsEntry("scale", new BigDecimal("0.1"));
        assertThat(list.ignoredColumns()).containsExactly("Remark");
        assertThat(parse(vendor, query + ",ignore:Gain").get(0)).doesNotContainKey("scale");
    }

    @Test
    void anOffsetThatIsReallyAnAddressIsNotAddedToValues() {
        assertThat(errors("name,address,offset,type\na,40001,0,int16\nb,40002,1,int16", "addressing=modicon"))
                .singleElement()
                .asString()
                .contains("map=ignore:offset");
    }

    @Test
    void anUnknownHeaderIsAnsweredWithItsColumns() {
        assertThat(errors("Signal,Reg\nvoltage,1", ""))
                .singleElement()
                .asString()
                .contains("map=name:", "\"Signal\", \"Reg\"");
    }

    @Test
    void readsAStatedCharset() {
        byte[] saved = "name,address,type,unit\nKühler,40001,int16,°C".getBytes(StandardCharsets.ISO_8859_1);

        assertThat(parse(saved, "addressing=modicon&charset=windows-1252").get(0))
                .containsEntry("name", "Kühler")
                .containsEntry("unit", "°C");
    }

    @Test
    void readsIoBrokerTables() {
        String table = """
                _address\tname\tunit\ttype\tlen\tfactor\toffset\tformula\trole\tisScale
                10\tenergy\tkWh\tuint32sw\t2\t1\t0\tx * Math.pow(10, sf['12'] - 3)\t\tfalse
                12\tenergy\t\tint16be\t1\t1\t0\t\t\ttrue
                13\tcooler\t°C\tint16le\t2\t0.1\t-40\t\t\tfalse
                """;

        assertThat(parse(table, "addressing=one-based&table=holding"))
                .map(Object::toString)
                .containsExactly(
                        "{name=energy, address=9, addressing=wire, byteOrder=CDAB, scaleFactorAddress=11, table=holding, type=uint32, unit=kWh, scale=0.001, writable=false}",
                        "{name=energy 12, address=11, addressing=wire, table=holding, type=int16, writable=false}",
                        "{name=cooler, address=12, addressing=wire, byteOrder=DCBA, table=holding, type=int16, unit=°C, scale=0.1, offset=-40, writable=false}");
        assertThat(errors(table.replace("x * Math", "x * x * Math"), "addressing=wire&table=holding"))
                .singleElement()
                .asString()
                .startsWith("line 2, formula");
    }

    @Test
    void readsVolttronRegistries() {
        String registry = """
                Register Name,Address,Type,Units,Writable,Transform,Table,Mixed Endian
                power,0x10,float,kW,FALSE,scale(0.001),analog_output_holding_registers,TRUE
                # retired,1,float,,FALSE,,,
                amps,20,>H,A,FALSE,scale_reg_pow_10(amps_sf),,
                amps_sf,21,int16,,FALSE,,,
                model,30,string[5],,FALSE,,analog_input_registers,
                """;

        assertThat(parse(registry, "addressing=wire"))
                .map(Object::toString)
                .containsExactly(
                        "{name=power, address=16, addressing=wire, byteOrder=CDAB, table=holding, type=float32, unit=kW, scale=0.001, writable=false}",
                        "{name=amps, address=20, addressing=wire, scaleFactorAddress=21, table=input, type=uint16, unit=A, writable=false}",
                        "{name=amps_sf, address=21, addressing=wire, table=input, type=int16, writable=false}",
                        "{name=model, address=30, addressing=wire, length=3, table=input, type=string, writable=false}");
        assertThat(errors(registry.replace("scale(0.001)", "mod10k(True)"), "addressing=wire"))
                .singleElement()
                .asString()
                .startsWith("line 2, transform");
    }

    @Test
    void readsClassicVolttronRegistries() {
        String registry = """
                Reference Point Name,Volttron Point Name,Units,Modbus Register,Writable,Point Address
                CO2,ReturnAirCO2,PPM,<f,FALSE,1001
                Fan,FanCommand,,BOOL,TRUE,5
                """;

        assertThat(parse(registry, "addressing=wire"))
                .map(Object::toString)
                .containsExactly(
                        "{name=ReturnAirCO2, address=1001, addressing=wire, byteOrder=DCBA, table=input, type=float32, unit=PPM, writable=false}",
                        "{name=FanCommand, address=5, addressing=wire, table=coil, type=bool, writable=true}");
    }

    @Test
    void rowsBelowOneThatOverflowsAreCheckedToo() {
        assertThat(errors("name,address,type\npump, north,40001,int16\nfan,40002,long\na,b,c,d", "addressing=modicon"))
                .map(error -> error.split(":")[0])
                .containsExactly("line 2", "line 3, type", "line 4");
    }

    @Test
    void aHeaderAloneDoesNotEmptyTheList() {
        assertThat(errors("name,address,type\n", "addressing=modicon"))
                .singleElement()
                .asString()
                .contains("no rows", "DELETE");
    }

    @ParameterizedTest
    @ValueSource(strings = {";", "\t"})
    void otherNumbersSettleWhetherAPointSeparatesThousands(String separator) {
        String unclear = "name,address,type,scale\na,40001,int16,1.125\n".replace(",", separator);
        String clear = unclear + "b,40002,int16,0.5".replace(",", separator);

        assertThat(errors(unclear, "addressing=modicon"))
                .singleElement()
                .asString()
                .contains("decimal=point");
        assertThat(parse(clear, "addressing=modicon").get(0)).containsEntry("scale", new BigDecimal("1.125"));
    }

    @ParameterizedTest
    @CsvSource({"Bit No.,3", "Signed,yes", "Equation,x/10", "Skalierung,10"})
    void otherNamesForWhatChangesAValueAreRefused(String column, String cell) {
        assertThat(errors("name,address,type,%s\na,40001,uint16,%s".formatted(column, cell), "addressing=modicon"))
                .singleElement()
                .asString()
                .startsWith("line 1, " + column);
    }

    @ParameterizedTest
    @ValueSource(strings = {"noData", "nan_value", "No-data value"})
    void aListsOwnNoDataColumnIsApplied(String column) {
        assertThat(parse("name,address,type,%s\na,40001,int16,0x8000 -1".formatted(column), "addressing=modicon")
                        .get(0))
                .containsEntry("noData", "32768 -1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Invalid value | 65535    | map=noData:
            noData        | FFFF     | raw numbers
            bits          | 16       | such as 4-7
            bits          | 12-19    | past bit 15
            """)
    void whatCannotBeAppliedIsRefused(String column, String cell, String advice) {
        assertThat(errors("name,address,type,%s\na,40001,uint16,%s".formatted(column, cell), "addressing=modicon"))
                .singleElement()
                .asString()
                .contains(advice);
    }

    @Test
    void everyIgnoredColumnOfNumbersGetsAWarningUnlessItIsIgnoredOnPurpose() {
        String csv = "name,address,type,Rating,Range,Remark\na,40001,uint16,40,200/5,phase A";

        parse(csv, "addressing=modicon");
        assertThat(list.warnings())
                .satisfiesExactly(
                        first -> assertThat(first).contains("Rating"),
                        second -> assertThat(second).contains("Range"));
        parse(csv, "addressing=modicon&map=scale:Rating,ignore:Range");
        assertThat(list.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "0.1V,1",
        "10 Wh,1",
        "1/10 °C,1",
        "kW/100,1",
        "°C x 0.1,1",
        "x10,1",
        "1/min,0",
        "m3/h,0",
        "l/100km,0",
        "m³,0",
        "m/s2,0"
    })
    void aUnitThatHoldsAFactorGetsAWarning(String unit, int warnings) {
        parse("name,address,type,unit\na,40001,uint16," + unit, "addressing=modicon");

        assertThat(list.warnings()).hasSize(warnings);
    }

    @Test
    void twoSlavesAreTwoDevices() {
        assertThat(errors("name,address,type,slave\na,40001,uint16,1\nb,40001,uint16,2", "addressing=modicon"))
                .singleElement()
                .asString()
                .contains("covers 2 devices");
    }

    @Test
    void repeatedWarningsAreSummarised() {
        parse(
                IntStream.range(0, 276)
                        .mapToObj(n -> "p%d,%d,uint16,0.1V".formatted(n, 40_001 + n))
                        .collect(Collectors.joining("\n", "name,address,type,unit\n", "")),
                "addressing=modicon");

        assertThat(list.warnings()).singleElement().asString().endsWith("There are 275 more like this.");
    }

    @Test
    void aClassicVolttronFormatWithNoPrefixIsLittleEndian() {
        String registry = "Volttron Point Name,Modbus Register,Writable,Point Address\nspeed,H,FALSE,1";

        assertThat(parse(registry, "addressing=wire").get(0)).containsEntry("byteOrder", "DCBA");
        assertThat(errors(registry.replace(",H,", ",L,"), "addressing=wire"))
                .singleElement()
                .asString()
                .contains("32 or 64 bits");
    }

    @Test
    void readsHomeAssistantYaml() {
        String yaml = """
                modbus:
                  - name: inverter
                    host: !secret inverter_host
                    sensors:
                      - &usual
                        name: Power
                        slave: 3
                        address: 0x10
                        input_type: input
                        data_type: uint32
                        swap: word
                        scale: 0.1
                        nan_value: 0xFFFFFFFF
                        scan_interval: 10
                        unit_of_measurement: W
                      - <<: *usual
                        name: Energy
                        address: 20
                        virtual_count: 1
                      - {name: Mode, slave: 3, address: 010, max_value: 7}
                    binary_sensors:
                      - {name: Running, slave: 3, address: 5}
                    switches:
                      - {name: Relay, address: 1}
                """;
        String usual =
                "addressing=wire, byteOrder=CDAB, table=input, type=uint32, unit=W, scale=0.1, writable=false, noData=4294967295, pollInterval=10s}";

        assertThat(parse(yaml, "form=application/yaml"))
                .map(Object::toString)
                .containsExactly(
                        "{name=Power, address=16, " + usual,
                        "{name=Energy, address=20, " + usual,
                        "{name=Energy 1, address=22, " + usual,
                        "{name=Mode, address=8, addressing=wire, table=holding, type=int16, writable=false, validMax=7}",
                        "{name=Running, address=5, addressing=wire, table=coil, type=bool, writable=false}");
        assertThat(list.warnings())
                .anyMatch(warning -> warning.contains("switches"))
                .anyMatch(warning -> warning.contains("clamps"));
        assertThat(errors(yaml.replace("uint32", "float16"), "form=application/yaml"))
                .first()
                .asString()
                .startsWith("line 5, type");
        assertThat(errors(yaml.replace("  address: 20", "address: 20"), "form=application/yaml"))
                .singleElement()
                .asString()
                .contains("line 18", "not valid YAML");
    }

    private List<String> errors(String csv, String query) {
        Problem problem = catchThrowableOfType(Problem.class, () -> parse(csv, query));
        return problem.errors().stream().map(InputError::describe).toList();
    }

    private List<Map<String, Object>> parse(String csv, String query) {
        return parse(csv.getBytes(StandardCharsets.UTF_8), query);
    }

    private List<Map<String, Object>> parse(byte[] csv, String query) {
        Map<String, String> given = Stream.of(query.split("&"))
                .filter(pair -> !pair.isEmpty())
                .collect(Collectors.toMap(pair -> pair.split("=")[0], pair -> pair.split("=")[1]));
        var options = new ImportOptions(
                given.get("addressing"),
                given.get("byteOrder"),
                given.get("table"),
                null,
                List.of(given.getOrDefault("map", "")),
                given.get("charset"),
                null,
                null,
                null,
                null,
                null,
                null,
                null);
        try {
            list = PointList.read(
                    new Upload(
                            new ByteArrayInputStream(csv),
                            MediaType.valueOf(given.getOrDefault("form", "text/csv")),
                            false,
                            1 << 20),
                    List.of(modbus),
                    options);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<PointDefinition> points = list.parseAll(modbus);
        return points.stream().map(PointDefinition::columns).toList();
    }
}
