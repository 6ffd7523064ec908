"""Made-up Moodle and Canvas assignments: what they export, and importers that follow their rules."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from datetime import datetime, timedelta
from posixpath import basename

from grader.spreadsheet import csv_text

DUE = datetime(2031, 3, 4, 23, 59)
ON_TIME = datetime(2031, 3, 4, 21, 5)


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"), newline="")))


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def moodle_time(at):
    return f"{at:%A}, {at.day} {at:%B %Y}, {at.hour % 12 or 12}:{at:%M %p}" if at else "-"


class Moodle:
    def __init__(self, names, teams=None, blind=False):
        """`names` are by participant id. `teams` has a name and the members for each group id."""
        self.names, self.teams, self.blind = names, teams, blind
        self.now, self.due = datetime(2031, 3, 10, 9, 0), DUE
        self.submissions, self.extensions, self.own_due = {}, {}, {}
        self.grades, self.comments, self.modified, self.files = {}, {}, {}, defaultdict(dict)

    def hand_in(self, id, files, at=ON_TIME):
        self.submissions[id] = files, at

    def download(self):
        def prefix(id):
            name = self.teams[id][0] if self.teams else "Participant" if self.blind else self.names[id]
            cleaned = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("&", "&amp;") if self.teams else name)
            return cleaned.replace("_", " ") + (f"_{id}" if id else "")

        return {
            f"{prefix(id)}_assignsubmission_file/{name}": text
            for id, (files, _) in self.submissions.items()
            for name, text in files.items()
        }

    def worksheet(self):
        rows = []
        for id, name in self.names.items():
            team = next((team for team, (_, members) in (self.teams or {}).items() if id in members), None)
            _, at = self.submissions.get(team if self.teams else id, (None, None))
            due = self.extensions.get(id) or self.own_due.get(id) or self.due
            status = ["Submitted for grading" if at else "No submission"]
            status += [f"{(at - due).days} days late"] if at and due and at > due else []
            status += [f"Extension granted until: {moodle_time(due)}"] if id in self.extensions else []
            rows.append(
                {"Identifier": f"Participant {id}"}
                | ({} if self.blind else {"Full name": name, "Email address": f"p{id}@example.edu"})
                | {"Status": " - ".join(status)}
                | ({"Group": self.teams[team][0]} if self.teams else {})
                | {"Grade": self.grades.get(id, ""), "Maximum Grade": "20.00", "Grade can be changed": "Yes"}
                | {"Last modified (submission)": moodle_time(at)}
                | {"Last modified (grade)": moodle_time(self.modified.get(id))}
                | {"Feedback comments": self.comments.get(id, "")}
            )
        return csv_text([list(rows[0]), *(list(row.values()) for row in rows)])

    def import_worksheet(self, path):
        self.now += timedelta(minutes=10)
        for row in rows_of(path):
            id, seen = int(row["Identifier"][len("Participant ") :]), row["Last modified (grade)"]
            seen = datetime.min if seen == "-" else datetime.strptime(seen, "%A, %d %B %Y, %I:%M %p")
            if id not in self.names or self.modified.get(id, datetime.min) > seen + timedelta(seconds=60):
                continue
            if row["Grade"] and 0 <= float(row["Grade"]) <= 20:
                self.grades[id], self.modified[id] = float(row["Grade"]), self.now
            if "Feedback comments" in row:
                self.comments[id] = row["Feedback comments"]

    def import_zip(self, path):
        """Requires the fifth part of the name, as older releases do."""
        self.now += timedelta(minutes=10)
        for name, content in members_of(path):
            parts = name.split("/")
            for index, part in enumerate([] if parts[-1].startswith((".", "~")) else parts):
                _, id, subtype, plugin, rest = [*part.split("_", 4), None, None, None, None][:5]
                if rest is not None and id.isdecimal() and int(id) in self.names:
                    assert (subtype, plugin) == ("assignsubmission", "file")
                    self.files[int(id)]["/".join(filter(None, [rest, *parts[index + 1 :]]))] = content.decode()
                    self.modified[int(id)] = self.now
                    break


class Canvas:
    def __init__(self, names, groups=None):
        """`names` are by user id. `groups` has the members by name, if this is a group assignment."""
        self.names, self.groups = names, groups or {}
        self.individually = self.anonymous = False
        self.attachments, self.submissions = {}, {}
        self.grades, self.files, self.ignored = {}, defaultdict(dict), []

    def group_of(self, id):
        return next(((name, members) for name, members in self.groups.items() if id in members), (None, [id]))

    def hand_in(self, id, files, late=False):
        ids = {880_000 + len(self.attachments) + n: each for n, each in enumerate(files.items())}
        self.attachments |= ids
        self.submissions |= dict.fromkeys(self.group_of(id)[1], (list(ids), late))

    def download(self):
        files = {}
        for id, (attachments, late) in self.submissions.items():
            group, members = self.group_of(id)
            if self.individually or id == members[0]:
                name = self._sanitised(self.names[id] if self.individually or not group else group)
                who = f"{'LATE_' * late}anon_A{id}" if self.anonymous else f"{name}_{'LATE_' * late}{id}"
                files |= {
                    f"{who}_{each}_{self.attachments[each][0]}": self.attachments[each][1] for each in attachments
                }
        return files

    def export(self):
        rows = [[name, id, f"u{id}", "A", self.grades.get(id, "")] for id, name in self.names.items()]
        return csv_text(
            [["Student", "ID", "SIS Login ID", "Section", "Lab (7)"], ["Points Possible", *"   ", 20], *rows]
        )

    def group_export(self):
        rows = [[name, id, "", f"u{id}", "A", self.group_of(id)[0]] for id, name in self.names.items()]
        return csv_text([["name", "canvas_user_id", "user_id", "login_id", "sections", "group_name"], *rows])

    def import_grades(self, path):
        for row in rows_of(path):
            id = int(row["ID"])
            self.grades |= dict.fromkeys([id] if self.individually else self.group_of(id)[1], float(row["Lab (7)"]))

    def import_zip(self, path):
        for full_name, content in members_of(path):
            name = basename(full_name)
            group = next((each for each in map(self._sanitised, self.groups) if name.startswith(f"{each}_")), None)
            parts = [part for part in name.removeprefix(f"{group}_").split("_") if part != "LATE"]
            if parts[0] == "anon":
                user, attachment = int(parts[1].removeprefix("A")), int(parts[2])
            else:
                user, attachment = [*(int(part) for part in parts if part.isdecimal()), None, None][:2]
            own = self.submissions.get(user, ([], None))[0]
            if attachment not in own or parts[-1].startswith("link") or name.startswith("._"):
                self.ignored.append(full_name)
                continue
            for member in self.group_of(user)[1]:
                self.files[member][self.attachments[attachment][0]] = content

    def text_for(self, id):
        return b"\n".join(self.files.get(id, {}).values()).decode()

    @staticmethod
    def _sanitised(name):
        return re.sub(r"\W", "", name).lower()
