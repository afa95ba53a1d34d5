"""The methods of `Project` that back up and check a project."""

from pathlib import Path

from atlabel.project.base import ProjectBase


class MaintenanceMethods(ProjectBase):
    def backup(self, output: str | Path) -> None:
        """Copy the project to another file. This is safe while people are labelling."""
        from atlabel.services.maintenance import BackupRequest, back_up

        back_up(self.context, BackupRequest(output=output))

    def faults(self) -> list[str]:
        """Describe any damage in the project file. The list is empty if the file is sound."""
        from atlabel.services.maintenance import find_faults

        return find_faults(self.context)

    def doctor(self, model: str | None = None) -> dict[str, str | None]:
        """Check the `project`, the `sandbox` and any `model`. Each maps to its problem or None."""
        from atlabel.services.maintenance import HealthRequest, check_health

        return check_health(self.context, HealthRequest(model=model))
