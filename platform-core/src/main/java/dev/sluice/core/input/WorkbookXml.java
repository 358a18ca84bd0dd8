package dev.sluice.core.input;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** One XML part of a workbook, read in bounded memory whatever it holds. */
final class WorkbookXml {
    static final int MAX_TEXT_CHARS = 256 * 1024;
    private static final int MAX_TOKEN_BYTES = 1 << 20;
    /** The parser keeps every name that it has seen. */
    private static final int MAX_NAMES = 1000;

    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

    private final XMLStreamReader xml;
    private final Set<String> names = new HashSet<>();
    private long tokenBytes;

    WorkbookXml(InputStream bytes) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty("jdk.xml.maxElementDepth", 100);
        // Later JDKs count each &amp; against these.
        factory.setProperty("jdk.xml.totalEntitySizeLimit", 0);
        factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", 0);
        try {
            xml = factory.createXMLStreamReader(new ProxyInputStream(bytes) {
                @Override
                protected void afterRead(int count) {
                    tokenBytes += count;
                    if (tokenBytes > MAX_TOKEN_BYTES) {
                        throw Problem.tooLarge("The workbook holds a piece of XML of over 1 MB.");
                    }
                }
            });
        } catch (XMLStreamException e) {
            throw Workbook.damaged();
        }
    }

    /** Moves to the start of the next element, and gives its name. Null at the end of {@code within}, or of the part. */
    @Nullable
    String nextIn(String within) {
        for (int event = next(); event != XMLStreamConstants.END_DOCUMENT; event = next()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                return xml.getLocalName();
            }
            if (event == XMLStreamConstants.END_ELEMENT && xml.getLocalName().equals(within)) {
                return null;
            }
        }
        return null;
    }

    /** Moves to the next element of this name. */
    boolean find(String name, String within) {
        String found = nextIn(within);
        while (found != null && !found.equals(name)) {
            found = nextIn(within);
        }
        return found != null;
    }

    /** Empty where it is absent. Its namespace doesn't matter. */
    String attribute(String name) {
        return requireNonNullElse(xml.getAttributeValue(null, name), "");
    }

    /** The text of the present element, which has no children. */
    String text() {
        StringBuilder text = new StringBuilder();
        for (int event = next(); event != XMLStreamConstants.END_ELEMENT; event = next()) {
            if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                append(text, xml.getText());
            }
        }
        return text.toString();
    }

    /** The runs of the present string joined, without their phonetic hints. */
    String richText() {
        String element = xml.getLocalName();
        StringBuilder text = new StringBuilder();
        for (String part = nextIn(element); part != null; part = nextIn(element)) {
            if (part.equals("t")) {
                append(text, text());
            } else if (part.equals("rPh")) {
                find("", "rPh");
            }
        }
        return unescape(text.toString());
    }

    /** Excel writes a character that XML can't hold like {@code _x000D_}. */
    static String unescape(String text) {
        return !text.contains("_x")
                ? text
                : ESCAPE.matcher(text)
                        .replaceAll(code ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }

    private static void append(StringBuilder text, String more) {
        if (text.append(more).length() > MAX_TEXT_CHARS) {
            throw Problem.tooLarge("A cell of the workbook is over the limit of " + MAX_TEXT_CHARS + " characters.");
        }
    }

    private int next() {
        try {
            tokenBytes = 0;
            int event = xml.hasNext() ? xml.next() : XMLStreamConstants.END_DOCUMENT;
            if (event == XMLStreamConstants.START_ELEMENT) {
                noteNames();
            }
            if (event == XMLStreamConstants.PROCESSING_INSTRUCTION) {
                names.add(xml.getPITarget());
            }
            if (names.size() > MAX_NAMES) {
                throw Workbook.damaged();
            }
            return event;
        } catch (XMLStreamException e) {
            throw Workbook.damaged();
        }
    }

    private void noteNames() {
        names.add(xml.getLocalName());
        for (int i = 0; i < xml.getAttributeCount(); i++) {
            names.add(xml.getAttributeLocalName(i));
        }
        for (int i = 0; i < xml.getNamespaceCount(); i++) {
            names.add(xml.getNamespacePrefix(i) + ":" + xml.getNamespaceURI(i));
        }
    }
}
