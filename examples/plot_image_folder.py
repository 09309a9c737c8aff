"""
How do I recognise my own pictures?
===================================

Put the pictures of each class in a subfolder named after it. ``load_image_folder`` reads them, and
the classifier takes the stack of images as it is.
"""

# %%
# A folder of pictures
# --------------------
# In place of your photographs, this draws four kinds of part at random angles and saves them as
# ``nut/00.png``, ``nut/01.png`` and so on.

from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image, ImageDraw
from sklearn.model_selection import train_test_split

from sklearn_osh import OSHClassifier
from sklearn_osh.datasets import load_image_folder

random = np.random.default_rng(0)
temporary = TemporaryDirectory()
folder = Path(temporary.name)

for name, n_sides in {"wedge": 3, "plate": 4, "nut": 6, "washer": 60}.items():
    (folder / name).mkdir()
    for number in range(60):
        picture = Image.new("L", (128, 128), color=30)
        x, y = random.uniform(62, 66, size=2)
        angle, grey = random.uniform(0, 360), int(random.integers(180, 220))
        pen = ImageDraw.Draw(picture)
        pen.regular_polygon((x, y, 54), n_sides, rotation=angle, fill=grey)
        pen.ellipse((x - 16, y - 16, x + 16, y + 16), fill=30)
        picture.save(folder / name / f"{number:02}.png")

# %%
# Load, train and test
# --------------------
# ``size=32`` brings pictures of any size to 32 x 32.

parts = load_image_folder(folder, size=32)
temporary.cleanup()

names = parts.target_names[parts.target]
X_train, X_test, y_train, y_test = train_test_split(
    parts.images, names, stratify=names, random_state=0
)
model = OSHClassifier(C=10).fit(X_train, y_train)
print(f"Right on {model.score(X_test, y_test):.0%} of {len(y_test)} unseen pictures")

# %%
# Look at the answers
# -------------------
# The model compares pixels, so it suits objects that are framed and lit alike in every picture.

figure, axes = plt.subplots(2, 6, figsize=(8, 3.4), layout="constrained")
figure.suptitle("Unseen pictures, and what each was taken for")
for ax, image, answer in zip(axes.flat, X_test, model.predict(X_test), strict=False):
    ax.imshow(image, cmap="gray", vmin=0, vmax=255)
    ax.set(title=answer, xticks=[], yticks=[])
plt.show()
