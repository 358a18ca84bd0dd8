package dev.sluice.core.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.problem.Problem;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Streams a workbook of one sheet. Text keeps every character, and has the text format, so that it stays text when it is edited. */
public final class WorkbookExport implements TableExport {
    public static final int MAX_ROWS = 1_048_576;

    /** Ends a text that was too long for a cell. */
    public static final String CUT = "… [cut short by Sluice]";

    /** Excel calls a workbook with a longer cell damaged. */
    private static final int MAX_CELL_CHARS = 32_767;

    private static final int EXACT_DIGITS = 15;
    private static final LocalDateTime DAY_ZERO = LocalDate.of(1899, 12, 30).atStartOfDay();
    private static final String SCHEMAS = "http://schemas.openxmlformats.org/";
    private static final String MAIN = "xmlns='" + SCHEMAS + "spreadsheetml/2006/main'";
    private static final String LINK_TYPES = SCHEMAS + "officeDocument/2006/relationships";
    private static final String PART_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml.";
    private static final Pattern NEEDS_ESCAPE =
            Pattern.compile("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]|_(?=x\\p{XDigit}{4}_)");

    /** A number, or the lack of one, on a yellow ground. */
    public record Marked(@Nullable Number figure) {}

    private final ZipOutputStream zip;
    private final Writer xml;
    private int rows;

    public WorkbookExport(OutputStream out) throws IOException {
        zip = new ZipOutputStream(out);
        zip.setLevel(Deflater.BEST_SPEED);
        xml = new BufferedWriter(new OutputStreamWriter(zip, UTF_8));
        start("[Content_Types].xml", """
                <Types xmlns='%1$spackage/2006/content-types'>\
                <Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/>\
                <Override PartName='/xl/workbook.xml' ContentType='%2$ssheet.main+xml'/>\
                <Override PartName='/xl/styles.xml' ContentType='%2$sstyles+xml'/>\
                <Override PartName='/xl/worksheets/sheet1.xml' ContentType='%2$sworksheet+xml'/></Types>""".formatted(SCHEMAS, PART_TYPES));
        start("_rels/.rels", links(link("officeDocument", "xl/workbook.xml")));
        start(
                "xl/_rels/workbook.xml.rels",
                links(link("worksheet", "worksheets/sheet1.xml") + link("styles", "styles.xml")));
        start(
                "xl/workbook.xml",
                "<workbook %s xmlns:r='%s'><sheets><sheet name='Sheet1' sheetId='1' r:id='worksheet'/></sheets></workbook>"
                        .formatted(MAIN, LINK_TYPES));
        start("xl/styles.xml", """
                <styleSheet %s><fonts><font><sz val='11'/><name val='Calibri'/></font></fonts>\
                <fills><fill><patternFill patternType='none'/></fill><fill><patternFill patternType='gray125'/></fill>\
                <fill><patternFill patternType='solid'><fgColor rgb='FFFFE08A'/></patternFill></fill></fills>\
                <borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>\
                <cellXfs><xf xfId='0'/><xf xfId='0' numFmtId='49' applyNumberFormat='1'/>\
                <xf xfId='0' numFmtId='22' applyNumberFormat='1'/><xf xfId='0' fillId='2' applyFill='1'/></cellXfs>\
                <cellStyles><cellStyle name='Normal' xfId='0' builtinId='0'/></cellStyles></styleSheet>""".formatted(MAIN));
        start(
                "xl/worksheets/sheet1.xml",
                "<worksheet " + MAIN + "><sheetFormatPr defaultColWidth='20' defaultRowHeight='15'/><sheetData>");
    }

    @Override
    public void row(List<? extends @Nullable Object> cells) {
        if (++rows > MAX_ROWS) {
            throw Problem.tooLarge("A sheet holds " + MAX_ROWS + " rows. Ask for CSV.");
        }
        try {
            xml.write("<row r=\"" + rows + "\">");
            for (int column = 0; column < cells.size(); column++) {
                xml.write("<c r=\"" + SheetReader.columnName(column) + rows + "\"" + cell(cells.get(column)) + "</c>");
            }
            xml.write("</row>");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        xml.write("</sheetData></worksheet>");
        xml.close();
    }

    private static String cell(@Nullable Object value) {
        if (value instanceof Marked marked) {
            return " s=\"3\"" + cell(marked.figure()).replaceFirst("^ s=\"1\"", "");
        }
        String text = value == null ? "" : value.toString();
        if (text.isEmpty()) {
            return " s=\"1\">";
        }
        if (value instanceof LocalDateTime time) {
            return " s=\"2\"><v>"
                    + (double) Duration.between(DAY_ZERO, time).toMillis()
                            / (double) Duration.ofDays(1).toMillis() + "</v>";
        }
        if (value instanceof Double || (value instanceof Number && new BigDecimal(text).precision() <= EXACT_DIGITS)) {
            return "><v>" + text + "</v>";
        }
        // An upload of results takes off the apostrophe of the CSV form, so text that has one of its own gets another.
        String kept = fitted(text.startsWith("'") ? CsvExport.guard(text) : text);
        return " s=\"1\" t=\"inlineStr\"><is><t xml:space=\"preserve\">" + (isPlain(kept) ? kept : escaped(kept))
                + "</t></is>";
    }

    /** Most text is, and escaping takes a third of an export's time. */
    private static boolean isPlain(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '&' || c == '<' || c == '>') {
                return false;
            }
        }
        return !text.contains("_x");
    }

    private static String escaped(String text) {
        return StringEscapeUtils.escapeXml10(NEEDS_ESCAPE
                .matcher(text)
                .replaceAll(found -> "_x%04X_".formatted((int) found.group().charAt(0))));
    }

    private static String fitted(String text) {
        if (text.length() <= MAX_CELL_CHARS) {
            return text;
        }
        int end = MAX_CELL_CHARS - CUT.length();
        return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end) + CUT;
    }

    private static String links(String links) {
        return "<Relationships xmlns='" + SCHEMAS + "package/2006/relationships'>" + links + "</Relationships>";
    }

    private static String link(String type, String target) {
        return "<Relationship Id='%1$s' Type='%2$s/%1$s' Target='%3$s'/>".formatted(type, LINK_TYPES, target);
    }

    private void start(String part, String content) throws IOException {
        xml.flush();
        zip.putNextEntry(new ZipEntry(part));
        xml.write(("<?xml version='1.0' encoding='UTF-8' standalone='yes'?>" + content).replace('\'', '"'));
    }
}
