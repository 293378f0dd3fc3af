"""`python -m gdalab.predict run=FOLDER input=PATH output=labels.csv`: label new data with a finished run."""

from pathlib import Path

import hydra
from omegaconf import DictConfig

from gdalab.config.register import CONFIG_MODULE
from gdalab.console import command_line, launch
from gdalab.errors import GdalabError
from gdalab.startup import importing_torch


@hydra.main(f"pkg://{CONFIG_MODULE}", "predict", version_base="1.3")
def job(config: DictConfig) -> None:
    with command_line():
        folder = str(config.run)
        outputs = [Path(str(name)).expanduser() for name in (config.output, config.embeddings) if name is not None]
        for path in outputs:
            if path.exists() and not config.overwrite:
                raise GdalabError(f"{path} exists: choose another name, or add overwrite=true")
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise GdalabError("output and embeddings name the same file")
        with importing_torch():
            from gdalab.finished import Run

        predictions = Run(folder).predict(
            None if config.input is None else str(config.input),
            embeddings=len(outputs) > 1,
            accelerator=config.accelerator,
            **{key: value for key, value in config.data.items() if value},
        )
        for path, save in zip(outputs, (predictions.save, predictions.save_embeddings), strict=False):
            path.parent.mkdir(parents=True, exist_ok=True)
            save(path)
        print(f"Labelled {len(predictions.ids):,} items: {', '.join(map(str, outputs))}")


if __name__ == "__main__":
    launch(job)
